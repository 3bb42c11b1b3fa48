import com.amazonaws.services.schemaregistry.deserializers.GlueSchemaRegistryKafkaDeserializer;
import com.amazonaws.services.schemaregistry.serializers.GlueSchemaRegistryKafkaSerializer;
import com.amazonaws.services.schemaregistry.serializers.json.JsonDataWithSchema;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DecoderFactory;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/** AWS's Kafka serializer for Glue, driven by ../go/vendors, which describes the requests. */
public class GluePeer {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final AwsCredentialsProvider DUMMY = StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy"));

    public static void main(String[] arguments) throws Exception {
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var answers = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        for (String line; (line = requests.readLine()) != null; ) {
            JsonNode request = JSON.readTree(line);
            try {
                answers.println(request.get("action").asText().equals("read") ? read(request) : write(request));
            } catch (Throwable failure) {
                var trace = new StringWriter();
                failure.printStackTrace(new PrintWriter(trace));
                answers.println(JSON.createObjectNode().put("error", trace.toString()));
            }
        }
        // The serializer leaves threads behind.
        System.exit(0);
    }

    private static Map<String, Object> settings(JsonNode request) {
        return new HashMap<>(Map.of(
            "endpoint", request.get("url").asText(),
            "region", "us-east-1",
            "registry.name", request.get("group").asText(),
            "dataFormat", request.get("format").asText(),
            "schemaAutoRegistrationEnabled", true,
            "compression", request.get("compress").asBoolean() ? "ZLIB" : "NONE",
            "avroRecordType", "GENERIC_RECORD",
            "protobufMessageType", "DYNAMIC_MESSAGE"));
    }

    private static ObjectNode write(JsonNode request) throws Exception {
        String schema = request.get("schema").asText();
        String value = request.path("value").toString();
        Object record = switch (request.get("format").asText()) {
            case "AVRO" -> {
                Schema parsed = new Schema.Parser().parse(schema);
                yield new GenericDatumReader<>(parsed).read(null, DecoderFactory.get().jsonDecoder(parsed, value));
            }
            case "JSON" -> JsonDataWithSchema.builder(schema, value).build();
            default -> DynamicMessage.parseFrom(messageType(request), request.get("protobuf").binaryValue());
        };
        var serializer = new GlueSchemaRegistryKafkaSerializer(DUMMY, null);
        serializer.configure(settings(request), false);
        return JSON.createObjectNode().put("data", serializer.serialize(request.get("name").asText(), record));
    }

    private static Descriptor messageType(JsonNode request) throws Exception {
        var file = FileDescriptor.buildFrom(FileDescriptorProto.parseFrom(request.get("descriptor").binaryValue()), new FileDescriptor[0]);
        Descriptor type = null;
        for (String name : request.get("message").asText().substring(file.getPackage().length() + 1).split("\\.")) {
            type = type == null ? file.findMessageTypeByName(name) : type.findNestedTypeByName(name);
        }
        return type;
    }

    private static ObjectNode read(JsonNode request) throws Exception {
        var deserializer = new GlueSchemaRegistryKafkaDeserializer(DUMMY, settings(request));
        Object record = deserializer.deserialize(request.get("name").asText(), request.get("data").binaryValue());
        ObjectNode answer = JSON.createObjectNode();
        if (record instanceof DynamicMessage message) {
            return answer.put("message", message.getDescriptorForType().getFullName()).put("protobuf", message.toByteArray());
        }
        return answer.set("value", JSON.readTree(record instanceof JsonDataWithSchema json ? json.getPayload() : record.toString()));
    }
}
