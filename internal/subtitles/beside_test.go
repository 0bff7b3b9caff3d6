package subtitles

import (
	"slices"
	"testing"

	"indexd/internal/names"
)

func TestWhichSubtitlesBelongToARecording(t *testing.T) {
	const no = "does not belong"
	for _, c := range []struct{ media, subtitles, want string }{
		{"talk.mp4", "talk.vtt", ""},
		{"talk.mp4", "TALK.SRT", ""},
		{"talk.mp4", "talk.en.srt", "en"},
		{"talk.mp4", "talk.en-GB.vtt", "en"},
		{"talk.mp4", "talk.eng.forced.srt", "en"},
		{"talk.mp4", "talk.en.hi.srt", "en"},
		{"talk.mp4", "talk.sdh.srt", ""},
		{"talk.mp4", "talk.mp4.srt", ""},
		{"talk.MP4", "talk.mp4.ger.srt", "de"},
		{"talk", "talk.srt", ""},
		{"talk.de.mp3", "talk.de.srt", ""},
		{"2019.03.05.mp3", "2019.03.05.fr.srt", "fr"},
		{"Caf\u00e9.mp3", "cafe\u0301.srt", ""},
		{"talk.mp3", "talk.part2.srt", no},
		{"talk.mp3", "talk.2.srt", no},
		{"talk.mp3", "talk.old.srt", no},
		{"talk.mp3", "talk.wav.srt", no},
		{"talk.mp3", "talk.de-noised version.srt", no},
		{"talk.mp3", "talk2.srt", no},
		{"talk.en.mp3", "talk.srt", no},
		{"talk.mp3", "subs/talk.srt", no},
	} {
		got, belongs := Beside("/a/"+c.media, "/a/"+c.subtitles)
		if !belongs {
			got = no
		}
		if got != c.want || belongs && !slices.Contains(Stems(c.subtitles), names.Stem(c.media)) {
			t.Errorf("%+v: %q, with the stems %q", c, got, Stems(c.subtitles))
		}
	}
}

func TestLanguageCodes(t *testing.T) {
	for text, want := range map[string]string{
		"en": "en", "ENG": "en", "ger": "de", "deu": "de", "fre": "fr", "chi": "zh", "en-GB": "en", "pt_BR": "pt", "zh-Hans": "zh", "es-419": "es",
		"en-orig": "en", "iw": "he", "no": "no", "nor": "no", "nb": "nb", "tl": "tl",
		"": "", "und": "", "mul": "", "xx": "", "english": "", "mp3": "", "2": "",
	} {
		if got, ok := LanguageCode(text); got != want || ok != (want != "") {
			t.Errorf("%q gave %q, %v", text, got, ok)
		}
	}
}
