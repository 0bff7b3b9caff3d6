package catalog

import (
	"fmt"
	"testing"

	"indexd/internal/span"
)

func TestTimeThatWasWaivedInSchema6StaysWithItsMerge(t *testing.T) {
	old := firstVersion(t)
	for _, file := range migrations()[1:6] {
		old.run(string(first(migrationFiles.ReadFile(file))))
	}
	waived, lost := span.Set{span.Of(2, 3), span.Of(70, 80)}, span.Set{{Start: 5, End: 9}}
	old.run(fmt.Sprintf(`PRAGMA user_version = 6;
		UPDATE decisions SET first_speaker = 7, waived_by = 7, waived = x'%x';
		INSERT INTO decisions (id, recording, analysis, action, speaker, spans, made) VALUES (15, 1, 2, 'reject', 4, x'', 16);
		INSERT INTO lost_parts VALUES (1, x'01', 60, CAST('[
			{"Correction":14,"Spans":null,"Own":[{"Start":5,"End":9}],"Others":null,"Waived":[{"Start":5,"End":9}]},
			{"Correction":15,"Spans":[{"Start":5,"End":9}],"Own":null,"Others":null,"Waived":null},
			{"Correction":99,"Spans":[{"Start":5,"End":9}],"Own":null,"Others":null,"Waived":[]}]' AS BLOB))`, first(spans(waived).Value())))
	openRig(t, old.dir).view(func(tx *Tx) {
		equal(t, "corrections", tx.Corrections(1), []Correction{
			{ID: 14, Recording: 1, Analysis: 2, Action: Assign, Speaker: 4, Spans: span.Set{span.Of(0, 1)}, Made: 15, FirstSpeaker: 7, Waived: Waived{7: waived}},
			{ID: 15, Recording: 1, Analysis: 2, Action: Reject, Speaker: 4, Made: 16},
		})
		equal(t, "lost parts", tx.LostParts(1), []Parts{{Loudness: []byte{1}, Duration: 60, List: []Part{
			{Correction: 14, Own: lost, Waived: Waived{7: lost}}, {Correction: 15, Spans: lost}, {Correction: 99, Spans: lost},
		}}})
	})
}
