import base64
import tempfile
from importlib.resources import files
from pathlib import Path

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from google.protobuf.descriptor import Descriptor, FieldDescriptor, OneofDescriptor
from google.protobuf.message import DecodeError, Message
from grpc_tools import protoc

from decoders import Source
from registry import Json


class RefusedByProtoc(Exception):
    """Registries take texts that protoc does not."""


def compile_message(source: Source, name: str) -> type[Message]:
    with tempfile.TemporaryDirectory() as folder:
        for path, text in {**source.imports, "main.proto": source.text}.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_text(text)
        output = Path(folder, "set")
        if protoc.main(["protoc", f"-I{folder}", f"-I{files('grpc_tools') / '_proto'}", f"-o{output}", "--include_imports", "main.proto"]):
            raise RefusedByProtoc
        compiled = descriptor_pb2.FileDescriptorSet.FromString(output.read_bytes())
    pool = descriptor_pool.DescriptorPool()
    for file in compiled.file:
        pool.Add(file)
    try:
        found = pool.FindMessageTypeByName(name)
    except KeyError:
        found = pool.FindMessageTypeByName(moved(name, compiled.file[-1]))
    return message_factory.GetMessageClass(found)


def moved(name: str, file: descriptor_pb2.FileDescriptorProto) -> str:
    """Names the message in a file whose package differs."""
    parts, declared = name.split("."), {message.name for message in file.message_type}
    start = next(i for i, part in enumerate(parts) if part in declared)
    return ".".join(filter(None, [file.package, *parts[start:]]))


def values(message: Message, field: FieldDescriptor) -> list[object]:
    held = getattr(message, field.name)
    if field.message_type and field.message_type.GetOptions().map_entry:
        return [held.GetEntryClass()(key=key, value=held[key]) for key in sorted(held)]
    if field.is_repeated:
        return list(held)
    return [] if field.message_type and not message.HasField(field.name) else [held]


def same_value(written: object, got: object, writer: FieldDescriptor, reader: FieldDescriptor) -> bool:
    match written, got:
        case Message(), Message():
            return same(written, got)
        case Message(), bytes():
            return written.SerializeToString() == got
        case str(), bytes():
            return written.encode() == got
    if writer.enum_type and reader.enum_type:
        symbol = writer.enum_type.values_by_number.get(written)
        namesake = symbol and reader.enum_type.values_by_name.get(symbol.name)
        return got == (namesake.number if namesake else written)
    return written == got


def keeps_oneof(reader: Descriptor, oneof: OneofDescriptor) -> bool:
    """A reader that knows the oneof takes a member that it lacks for none at all."""
    return any(field.number in reader.fields_by_number for field in oneof.fields)


def same(written: Message, got: Message) -> bool:
    read = got.DESCRIPTOR
    for field in written.DESCRIPTOR.fields:
        partner = read.fields_by_name.get(field.name) or read.fields_by_number.get(field.number)
        if partner is None:
            if field.containing_oneof and written.HasField(field.name) and keeps_oneof(read, field.containing_oneof):
                return False
            continue
        sent, received = values(written, field), values(got, partner)
        if len(sent) != len(received) or not all(same_value(a, b, field, partner) for a, b in zip(sent, received, strict=True)):
            return False
    return True


def lands_in_another_field(written: Message, got: Message) -> bool:
    received = {field.number: (field, value) for field, value in got.ListFields()}
    for field, value in written.ListFields():
        if field.number not in received:
            continue
        partner, read = received[field.number]
        if partner.name != field.name or isinstance(value, Message) and lands_in_another_field(value, read):
            return True
    return False


def breaks(writer: Source, reader: Source, witness: Json, number_reused: bool = False) -> bool:
    data = base64.b64decode(witness["bytes"])
    writer_class, reader_class = compile_message(writer, witness["type"]), compile_message(reader, witness["type"])
    written = writer_class.FromString(data)
    assert written.IsInitialized(), "a required field is missing"
    assert written == json_format.ParseDict(witness["value"], writer_class()), "value and bytes differ"
    try:
        got = reader_class.FromString(data)
    except DecodeError:
        return True
    return not got.IsInitialized() or not same(written, got) or number_reused and lands_in_another_field(written, got)
