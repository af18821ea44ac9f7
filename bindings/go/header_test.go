package sampling

// cgo takes every number and layout from the header. What is left to check is that nothing is
// missing, and that each Go name stands for the C name that it looks like.

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unsafe"
)

func packageSource() string {
	source := string(must(os.ReadFile("shim.h")))
	for _, name := range must(filepath.Glob("*.go")) {
		if !strings.HasSuffix(name, "_test.go") {
			source += string(must(os.ReadFile(name)))
		}
	}
	return regexp.MustCompile(`(?m)^#cgo .*`).ReplaceAllString(source, "")
}

func TestEveryNameInTheHeaderIsBound(t *testing.T) {
	names := regexp.MustCompile(`\b(sampling|SAMPLING)_\w+`)
	bound := map[string]bool{"SAMPLING_API": true, "SAMPLING_BUILDING_SHARED": true, "SAMPLING_SAMPLING_H": true}
	for _, name := range names.FindAllString(packageSource(), -1) {
		bound[name] = true
	}
	header := string(must(os.ReadFile("../../include/sampling/sampling.h")))
	// Types that cgo names for us.
	bound["sampling_dialect"], bound["sampling_kind"], bound["sampling_logprobs_mode"] = true, true, true
	for _, name := range names.FindAllString(header, -1) {
		if !bound[name] {
			t.Errorf("%s is not bound", name)
		}
	}
}

func TestConstantsAreNamedAfterTheHeaders(t *testing.T) {
	pairs := regexp.MustCompile(`(?m)^\t(?:Err|Setting)?(\w+) +(?:\w+ +)?= C\.SAMPLING_(\w+)`).FindAllStringSubmatch(packageSource(), -1)
	equal(t, len(pairs) > len(Settings()), true)
	for _, pair := range pairs {
		equal(t, strings.ToUpper(pair[1]), strings.ReplaceAll(pair[2], "_", ""))
	}
}

func TestEverySettingHasItsOption(t *testing.T) {
	source := strings.ToLower(packageSource())
	for _, setting := range Settings() {
		info := must(setting.Info())
		for _, name := range append(info.Aliases, info.Name) {
			equal(t, must(FindSetting(name)), setting)
		}
		name := strings.ReplaceAll(info.Name, "_", "")
		pattern := `func with` + name + `\(`
		if parameter, regular := map[Kind]string{KindReal: "float64", KindInteger: "int", KindFlag: "bool",
			KindTokens: "...int32", KindSequences: "...[]int32"}[info.Kind]; regular {
			pattern += `\w+ ` + regexp.QuoteMeta(parameter) + `\) option \{\s+return with\w+\(setting` + name + `,`
		}
		if !regexp.MustCompile(pattern).MatchString(source) {
			t.Errorf("%s has no option that matches %s", info.Name, pattern)
		}
	}
}

func TestVersionAndRecordLayout(t *testing.T) {
	equal(t, Version(), fmt.Sprint(VersionMajor, ".", VersionMinor, ".", VersionPatch))
	equal(t, [2]uintptr{unsafe.Offsetof(TokenData{}.Logit), unsafe.Sizeof(TokenData{})}, [2]uintptr{4, 12})
}
