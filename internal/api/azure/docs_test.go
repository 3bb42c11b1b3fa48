package azure_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestTheGuidesCommandsRun(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	c := start(t)
	guide, err := os.ReadFile("../../../docs/azure.md")
	if err != nil {
		t.Fatal(err)
	}
	here := strings.NewReplacer("curl ", "curl --fail --silent --show-error --noproxy '*' ", "cert.pem", c.CertFile, "https://localhost:8081", c.URL)
	var output []byte
	for _, line := range regexp.MustCompile(`(?m)^curl .*$`).FindAllString(string(guide), -1) {
		if output, err = exec.CommandContext(t.Context(), "sh", "-c", here.Replace(line)).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, output)
		}
	}
	if string(output) != orderV1 {
		t.Errorf("the last command prints %s", output)
	}
}
