package network

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"indexd/internal/whisper"
)

// WhisperCredit names Whisper's authors and licence.
const WhisperCredit = `Speech recognition is Whisper by OpenAI, under the MIT License
  https://github.com/openai/whisper
  https://opensource.org/license/mit`

// DefaultWhisper is the size that is used unless the settings name another. docs/words.md compares them.
const DefaultWhisper = "base"

// Whisper is one of the sizes that OpenAI publishes.
type Whisper struct {
	repository, revision          string
	settings, vocabulary, weights pinned
}

type pinned struct {
	size   int64
	sha256 string
}

var firstVocabulary = pinned{835_550, "8f680bba319e01a653d2e8a5dbc17a9157179e0576e6ce74ce0c06356c6e24f9"}

var whispers = map[string]Whisper{
	"tiny": {
		"whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
		pinned{3747, "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512"}, firstVocabulary,
		pinned{151_061_672, "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"},
	},
	"base": {
		"whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb",
		pinned{3807, "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4"}, firstVocabulary,
		pinned{290_403_936, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"},
	},
	"small": {
		"whisper-small", "973afd24965f72e36ca33b3055d56a652f456b4d",
		pinned{3868, "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53"}, firstVocabulary,
		pinned{966_995_080, "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"},
	},
	"turbo": {
		"whisper-large-v3-turbo", "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
		pinned{3772, "cce11bfe3aaa6ae9e072ea2637caaec8795e68d9b67e655a5af16ee509681a4c"},
		pinned{1_036_558, "e2aa043ef015641d363d8288e7c241c85e36a5c761fb303598e0710233344387"},
		pinned{1_617_824_864, "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1"},
	},
}

// WhisperSizes lists their names, the smallest first.
func WhisperSizes() []string {
	return slices.SortedFunc(maps.Keys(whispers), func(a, b string) int { return cmp.Compare(whispers[a].weights.size, whispers[b].weights.size) })
}

// WhisperSize finds one by its name. An empty name is the default.
func WhisperSize(name string) (w Whisper, found bool) {
	w, found = whispers[cmp.Or(name, DefaultWhisper)]
	return w, found
}

// Name is such as whisper-base.
func (w Whisper) Name() string { return w.repository }

// Dir is where it is installed in the networks' folder.
func (w Whisper) Dir(networks string) string { return filepath.Join(networks, w.repository) }

// Files are in the order of installing. The weights come last, since a running daemon starts when it sees them.
func (w Whisper) Files() []File {
	file := func(name string, p pinned) File {
		return File{
			title: w.repository + "'s " + name, name: filepath.Join(w.repository, name), size: p.size, sha256: p.sha256,
			hubPath: "openai/" + w.repository + "/resolve/" + w.revision + "/" + name,
		}
	}
	return []File{file(whisper.SettingsFile, w.settings), file(whisper.VocabularyFile, w.vocabulary), file(whisper.WeightsFile, w.weights)}
}

// isPublished reports that the file at a path has this one's bytes. It reads a large file piece by piece.
func (f File) isPublished(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() != f.size {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == f.sha256
}

// CopyPublished installs in dir those of some files that are at or below a path, under any name. It
// returns how many it found.
func CopyPublished(wanted []File, from, dir string) (found int, err error) {
	paths := append(filesBelow(from), from)
	for _, f := range wanted {
		i := slices.IndexFunc(paths, f.isPublished)
		if i < 0 {
			continue
		}
		file, err := os.Open(paths[i])
		if err != nil {
			return found, err
		}
		if err := cmp.Or(f.install(file, dir), file.Close()); err != nil {
			return found, err
		}
		found++
	}
	return found, nil
}
