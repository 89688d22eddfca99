package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/pelletier/go-toml/v2"
)

// CheckNoSecrets refuses a file that spells out a password, a key or a signature. It needs no variable to be set.
func CheckNoSecrets(path string) error {
	text, err := readText(path)
	if err != nil {
		return err
	}
	var settings map[string]any
	if err := toml.Unmarshal(text, &settings); err != nil {
		return explain(path, err)
	}
	if key := firstSecret(settings, setting{}); key != "" {
		return fmt.Errorf("%s: %s seems to hold a secret, which would be copied\n  fix: write ${NAME} in its place, and set that variable where the job runs", path, key)
	}
	return nil
}

func firstSecret(value any, at setting) (key string) {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if key = firstSecret(value[name], at.inner(name)); key != "" {
				break
			}
		}
	case string:
		written := regexp.MustCompile(`\$\{\w+(?::-([^}]*))?\}`).ReplaceAllString(value, "$1")
		inAddress := regexp.MustCompile(`(?i)://[^/:@]*:[^/@]+@|\b(sig|\w*password|pwd)=[^&;]`)
		forSpark := regexp.MustCompile(`(?i)^spark\..*((secret|password|token|key)"?$|\.account\.key\.|\.sas\.)`)
		if inAddress.MatchString(written) || written != "" && forSpark.MatchString(at.key) {
			return at.key
		}
	}
	return key
}
