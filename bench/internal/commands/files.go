package commands

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/bench/internal/corpus"
	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/internal/cli/folder/foldertest"
)

var extensions = map[string]string{"avro": ".avsc", "protobuf": ".proto", "json": ".json"}

func oneFile(s *stage) error {
	for _, subject := range corpus.Subjects(len(corpus.Formats), 1000*s.size) {
		old, next := "old"+extensions[subject.Format.String()], "new"+extensions[subject.Format.String()]
		named := func(command string) string { return fmt.Sprintf("`%s`, %s", command, subject.Format) }
		stamp := strconv.Itoa(corpus.FirstStamp + 1)
		err := errors.Join(s.write(old, subject.Text(1)), s.write(next, subject.Text(2)))
		if err == nil {
			err = s.do(
				job{name: named("check"), needs: linear, args: "check " + old + " " + next, repeatable: true, says: "Compatible"},
				job{args: "register " + subject.Name + " " + old},
				job{name: named("register"), needs: linear, args: "register " + subject.Name + " " + next, says: "version 2"},
				job{name: named("get"), needs: linear, args: "get " + subject.Name, repeatable: true, says: stamp},
				job{name: named("diff"), needs: linear, args: "diff " + subject.Name, repeatable: true, status: 1, says: stamp},
			)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func manyImports(s *stage) error {
	fields := make([]string, s.size)
	for i := range fields {
		fields[i] = fmt.Sprintf(`{"name": "part%d", "type": "Part%[1]d"}`, i)
		if err := s.write(fmt.Sprintf("part%d.avsc", i), fmt.Sprintf(`{"type": "record", "name": "Part%d", "fields": [{"name": "id", "type": "long"}]}`, i)); err != nil {
			return err
		}
	}
	if err := s.write("whole.avsc", `{"type": "record", "name": "Whole", "fields": [`+strings.Join(fields, ",\n")+"]}"); err != nil {
		return err
	}
	return s.do(
		job{name: "`check`", needs: linear, args: "check whole.avsc whole.avsc", repeatable: true, says: "Compatible"},
		job{name: "`register`", needs: linear, args: "register whole whole.avsc", says: fmt.Sprintf("of whole, with id %d.", s.size+1)},
		job{name: "`diff`, with the file", needs: linear, args: "diff whole whole.avsc --format json", repeatable: true, says: `"same": true`},
	)
}

func wholeFolder(s *stage) error {
	files := foldertest.Repository(s.size)
	if err := os.CopyFS(s.path("schemas"), files); err != nil {
		return err
	}
	for _, args := range []string{"init", "add .", "-c user.name=bench -c user.email=bench@example.com -c commit.gpgsign=false -c gc.auto=0 commit --no-verify -m schemas"} {
		git := s.Command("git", strings.Fields(args)...)
		git.Dir = s.path("schemas")
		// Under a git hook these would lead to the user's own repository.
		git.Env = slices.DeleteFunc(git.Env, func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
		if output, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", args, err, output)
		}
	}
	eachFile := "schemas/" + strings.Join(slices.Sorted(maps.Keys(files)), " schemas/")
	fresh, unchanged := fmt.Sprint(": ", s.size, " new."), fmt.Sprint("No changes: ", s.size, " unchanged.")
	err := s.do(
		job{name: "`plan`, all new", needs: linear, args: "plan schemas", says: "Plan" + fresh},
		job{name: "`apply`, all new", needs: linear, args: "apply schemas", says: "Applied" + fresh},
		job{name: "`plan`, unchanged", needs: linear, args: "plan schemas", repeatable: true, says: unchanged},
		job{name: "`check --against URL`, each file named", needs: linear, args: "check --root schemas --against " + s.server.URL + " " + eachFile, repeatable: true, says: unchanged},
		job{name: "`check --against git:HEAD`", needs: linear, args: "check schemas --root schemas --against git:HEAD", repeatable: true, says: unchanged},
		job{name: "`pull`", needs: linear, args: "pull pulled", says: "Pulled " + lab.Count(s.size) + " subjects"},
	)
	const shared = "avro/shared/Shared0.avsc"
	if err == nil {
		err = s.write("schemas/"+shared, strings.Replace(string(files[shared].Data), "[", `[{"name": "more", "type": "int", "default": 0},`, 1))
	}
	if err != nil {
		return err
	}
	return s.do(job{name: "`plan`, a type that a third use is changed", needs: linear, args: "plan schemas", says: fmt.Sprint("Plan: ", (s.size+2)/3, " changed")})
}
