package archive

import (
	"os"
	"strings"
	"testing"

	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/testkit"
)

func TestFilesThatWaitedForFFmpegAreTakenOnceItIsThere(t *testing.T) {
	testkit.Need(t, "ffmpeg")
	source, path := t.TempDir()+"/tone.mp2", os.Getenv("PATH")
	testkit.FFmpeg(t, "-f", "lavfi", "-i", "sine=d=1", source)
	t.Setenv("PATH", "")
	r := newRig(t, asDaemon, withRealReader)
	testkit.Copy(t, source, r.File("tone.mp2"))
	r.await(contract.Counts{Failed: 1})
	Equal(t, "the status names ffmpeg", strings.Contains(r.status().Problems[0], "ffmpeg"), true)
	t.Setenv("PATH", path)
	r.await(contract.Counts{Indexed: 1})
}
