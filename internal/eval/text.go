package eval

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// WriteText prints the report as tables for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	var text strings.Builder
	line := func(format string, values ...any) { fmt.Fprintf(&text, format+"\n", values...) }

	line("Figure\t%%\tMeaning")
	for _, figure := range []struct {
		name    string
		value   *float64
		meaning string
	}{
		{"der", r.DER, "speech that is missed, false or given to another voice"},
		{"far", r.FAR, "false speaker changes"},
		{"mdr", r.MDR, "missed speaker changes"},
		{"speech_lost", r.SpeechLost, "speech that is in no turn"},
		{"music_as_speech", r.MusicAsSpeech, "music that is in a turn"},
		{"non_speech_kept", r.NonSpeechKept, "music and pauses that are in a turn"},
		{"non_speech_added", r.NonSpeechAdded, "the same, as a share of the speech"},
		{"gender_error", r.GenderError, "speech with the wrong sex"},
		{"bandwidth_error", r.BandwidthError, "speech with the wrong band"},
		{"music_bed_error", r.MusicBedError, "speech with a missed or false music bed"},
		{"fca", r.FCA, "frames with the right name, or rightly with none"},
		{"named_miss", r.NamedMiss, "enrolled speakers' time without their name"},
		{"named_false", r.NamedFalse, "time with a wrong name, over enrolled speakers' time"},
		{"hit_precision", r.HitPrecision, "appearances found that are right"},
		{"hit_recall", r.HitRecall, "true appearances that are found"},
		{"calibration_error", r.CalibrationError, "mean distance between confidence and share right"},
	} {
		if figure.value != nil {
			line("%s\t%s\t%s", figure.name, rate(figure.value), figure.meaning)
		}
	}
	line("\nRecording\tSpeakers\tVoices\tNamed\tder %%")
	for _, row := range r.Recordings {
		line("%s\t%d\t%d\t%d\t%s", row.Name, row.Speakers, row.Voices, row.Named, rate(row.DER))
	}
	if r.World != nil {
		line("\nSpeaker\tSpoke (s)\tMiss %%\tFalse (s)\tFalse alarm %%")
		world := *r.World
		world.Name = "(the world)"
		for _, row := range append([]SpeakerRow{world}, r.Speakers...) {
			line("%s\t%.1f\t%s\t%.1f\t%s", row.Name, row.Seconds, rate(row.Miss), row.FalseSeconds, rate(row.FalseAlarm))
		}
		line("\nAppearances\tClaimed\tPrecision %%\tTrue\tRecall %%")
		for _, row := range r.ByLength {
			line("%s\t%d\t%s\t%d\t%s", row.Length, row.Claimed, rate(row.Precision), row.True, rate(row.Recall))
		}
	}
	if len(r.Reliability) > 0 {
		line("\nConfidence\tVoices\tMean\tRight %%")
		for _, row := range r.Reliability {
			line("%.2f to %.2f\t%d\t%.3f\t%.1f", row.From, row.To, row.Voices, row.MeanConfidence, row.Right)
		}
	}
	return writeColumns(w, text.String())
}

func writeColumns(w io.Writer, tabbed string) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(columns, tabbed); err != nil {
		return err
	}
	return columns.Flush()
}

func rate(percent *float64) string {
	if percent == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f", *percent)
}
