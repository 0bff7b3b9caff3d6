package archive

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/job"
	"indexd/internal/label"
	"indexd/internal/lists"
	"indexd/internal/roster"
	"indexd/internal/testkit"
	"indexd/internal/timeline"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// must ends the test binary, with the line that called it, on an error that no test expects.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T any](t failer, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// A script is a file that stands for a recording: the rig's seam reads its analysis from it.
type script struct {
	Audio   string
	Seconds float64
	Voices  []scriptedVoice
	Tags    audio.Tags
	Damage  string
	Fault   *job.Fault
}

type scriptedVoice struct {
	Turns []timeline.Span
	Print speakers.Voiceprint
}

// says is a voice with a turn for each pair of times.
func says(print speakers.Voiceprint, times ...float64) (voice scriptedVoice) {
	for pair := range slices.Chunk(times, 2) {
		voice.Turns = append(voice.Turns, timeline.Span{Start: pair[0], End: pair[1]})
	}
	voice.Print = print
	return voice
}

// talk is a minute with two voices that no model knows.
func talk(audio string) script {
	return script{Audio: audio, Seconds: 60, Voices: []scriptedVoice{says(nil, 0, 10, 30, 40), says(nil, 12, 28)}}
}

// result moves every boundary by a quarter of a second for each speaker in the settings, and from
// three speakers on makes each turn a voice, as another analysis might.
func (s script) result(next job.Job) *job.Result {
	result := &job.Result{Tags: s.Tags, Damage: s.Damage, Fault: s.Fault, Fingerprint: audio.Fingerprint{Sum: s.Audio, Opening: s.Audio, Stem: "9-" + s.Audio}}
	if next.Stage != job.Analysis {
		return result
	}
	result.Analysis = &pipeline.Analysis{Model: next.Model, Duration: s.Seconds}
	shift := float64(next.Settings.Speakers) / 4
	for _, voice := range s.Voices {
		turns := lists.Map(voice.Turns, func(s timeline.Span) timeline.Turn {
			return timeline.Turn{Span: timeline.Span{Start: s.Start + shift, End: s.End + shift}}
		})
		size := len(turns)
		if next.Settings.Speakers >= 3 {
			size = 1
		}
		for part := range slices.Chunk(turns, size) {
			result.Analysis.Voices = append(result.Analysis.Voices, pipeline.Voice{Turns: part, Print: voice.Print})
		}
	}
	return result
}

// rig is an archive over one watched folder.
type rig struct {
	*Archive
	t       testing.TB
	ctx     context.Context
	options Options
	dir     string
	stop    func()
	writes  atomic.Int64

	mu   sync.Mutex
	jobs []job.Job
}

// newRig opens an archive whose files are scripts or real audio. With Options.Daemon it runs.
func newRig(t testing.TB, configure ...func(*Options)) *rig {
	t.Helper()
	r := &rig{t: t, ctx: t.Context(), dir: t.TempDir()}
	r.options = Options{
		Data: filepath.Join(t.TempDir(), "data"), Folders: []folders.Settings{{Path: r.dir, Zone: "Europe/Berlin"}},
		Settle: 5 * time.Millisecond, Schedule: "off", Workers: 2, Pool: scriptedWorkers{slots: 2, run: r.analyze},
	}
	t.Cleanup(r.close)
	r.restart(configure...)
	return r
}

func asDaemon(o *Options) { o.Daemon = true }

func withRealReader(o *Options) { o.Pool = nil }

// scriptedWorkers run every job with one function.
type scriptedWorkers struct {
	slots int
	run   func(context.Context, job.Job) (*job.Result, error)
}

func (w scriptedWorkers) Slots() int        { return w.slots }
func (scriptedWorkers) Ready() error        { return nil }
func (scriptedWorkers) Reaches(string) bool { return true }

func (w scriptedWorkers) Open(ctx context.Context, _ *job.Progress) (func(job.Job) (*job.Result, error), func()) {
	return func(next job.Job) (*job.Result, error) { return w.run(ctx, next) }, func() {}
}

func (r *rig) analyze(ctx context.Context, next job.Job) (*job.Result, error) {
	r.mu.Lock()
	r.jobs = append(r.jobs, next)
	r.mu.Unlock()
	var s script
	if data, err := os.ReadFile(next.Path); err == nil && json.Unmarshal(data, &s) == nil {
		return s.result(next), nil
	}
	// Through JSON, as a result would come from another machine.
	result, err := runJob(ctx, must(r.models.Get(next.Model)), next)
	var copied *job.Result
	check(json.Unmarshal(must(json.Marshal(result)), &copied))
	return copied, err
}

func runJob(ctx context.Context, model *speakers.Model, next job.Job) (*job.Result, error) {
	reader := job.NewReader(model, &job.Progress{})
	defer reader.Close()
	return reader.Run(ctx, next)
}

func wavSamples(wav []byte) int { return (len(wav) - audio.WAVHeaderSize) / audio.WAVSampleSize }

// read lists the names of the files that were read to a stage since the last call.
func (r *rig) read(stage job.Stage) (names []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, next := range r.jobs {
		if next.Stage >= stage {
			names = append(names, filepath.Base(next.Path))
		}
	}
	r.jobs = nil
	return names
}

func (r *rig) close() {
	if r.stop != nil {
		r.stop()
	}
	if r.Archive != nil {
		check(r.Close())
	}
	r.Archive, r.stop = nil, nil
}

func (r *rig) restart(configure ...func(*Options)) {
	r.close()
	for _, change := range configure {
		change(&r.options)
	}
	r.Archive = must(Open(r.ctx, r.options))
	if r.options.Daemon {
		ctx, cancel := context.WithCancel(r.ctx)
		ended := make(chan error)
		go func() { ended <- r.Run(ctx) }()
		r.stop = func() { cancel(); check(<-ended) }
	}
}

func (r *rig) file(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) put(name string, s script) {
	testkit.Write(r.t, r.file(name), must(json.Marshal(s)))
	r.age(name)
}

func (r *rig) putAudio(name string, parts ...[]float32) {
	check(os.MkdirAll(filepath.Dir(r.file(name)), 0o700))
	check(audio.WriteFile(r.file(name), slices.Concat(parts...)))
	r.age(name)
}

// age sets versions of a file a second apart, so that the watcher does not wait for more.
func (r *rig) age(name string) {
	check(os.Chtimes(r.file(name), time.Time{}, time.Now().Add(time.Duration(r.writes.Add(1)-3600)*time.Second)))
}

func (r *rig) move(from, to string) {
	check(os.MkdirAll(filepath.Dir(r.file(to)), 0o700))
	check(os.Rename(r.file(from), r.file(to)))
}

func (r *rig) remove(name string) { check(os.RemoveAll(r.file(name))) }

// unplug takes the watched folder away until the returned function is called.
func (r *rig) unplug() func() {
	away := filepath.Join(r.t.TempDir(), "away")
	check(os.Rename(r.dir, away))
	return func() { check(os.Rename(away, r.dir)) }
}

// scan brings an archive with no daemon up to date with its folder.
func (r *rig) scan() { must(r.Reindex.RunNow(r.ctx)) }

func (r *rig) status() *contract.Status { return must(r.Status(r.ctx)) }

func (r *rig) await(counts contract.Counts) {
	r.t.Helper()
	testkit.Eventually(r.t, fmt.Sprintf("counts of %+v", counts), func() bool { return r.status().Recordings == counts })
}

func (r *rig) recording(name string) *contract.Recording {
	return must(r.Recordings.Show(r.ctx, must(r.Recordings.Find(r.ctx, r.file(name)))))
}

func (r *rig) search(query contract.Query) *contract.Results {
	return must(r.Search.Page(r.ctx, query))
}

// found spells a search's hits as "speaker file turns".
func (r *rig) found(query contract.Query) (hits []string) {
	for _, hit := range r.search(query).Hits {
		hits = append(hits, hit.Speaker+" "+filepath.ToSlash(strings.TrimPrefix(hit.Path, r.dir)[1:])+spell(hit.Turns))
	}
	return hits
}

// labels spells a recording's lanes as "label turns".
func (r *rig) labels(name string) []string {
	return lists.Map(r.recording(name).Lanes, func(lane contract.Lane) string { return lane.Label + spell(lane.Turns) })
}

func spell(turns []timeline.Turn) (text string) {
	for _, turn := range turns {
		text += fmt.Sprintf(" %g-%g", turn.Start, turn.End)
	}
	return text
}

// name gives a lane's voice to a speaker.
func (r *rig) name(file string, lane int, name string) *contract.Decision {
	return must(r.Labels.Correct(r.ctx, contract.Correction{Action: contract.Assign, VoiceID: r.recording(file).Lanes[lane].VoiceID, Who: contract.Who{Name: name}}))
}

func (r *rig) correct(action, file string, start, end float64, name string) *contract.Decision {
	return must(r.Labels.Correct(r.ctx, contract.Correction{
		Action: action, RecordingID: r.recording(file).ID, Spans: []timeline.Span{{Start: start, End: end}}, Who: contract.Who{Name: name},
	}))
}

// score makes a speaker a candidate for a lane's voice, as scoring would.
func (r *rig) score(file string, lane int, name string, score float64) {
	recording := r.recording(file)
	r.scoreVoice(catalog.Voice{ID: recording.Lanes[lane].VoiceID, Recording: recording.ID}, name, score)
}

func (r *rig) scoreVoice(voice catalog.Voice, name string, score float64) {
	must(catalog.Change(r.ctx, r.catalog, func(tx *catalog.Tx) (bool, error) {
		speaker := must(roster.Resolve(tx, contract.Who{Name: name}))
		tx.AddCandidate(voice.ID, speakers.Candidate{Speaker: roster.Put(tx, speaker), Score: score})
		return label.Relabel(tx, voice.Recording), nil
	}))
}

func (r *rig) id(name string) int64 { return must(r.Library.Find(r.ctx, name)).ID }

// onDisk reports that some file of the data folder holds the middle of some bytes.
func (r *rig) onDisk(data []byte) (found bool) {
	check(filepath.WalkDir(r.options.Data, func(path string, _ os.DirEntry, _ error) error {
		content, _ := os.ReadFile(path)
		// A long value is spread over pages, so any one piece may be cut in two.
		for _, at := range []int{len(data) / 2, len(data) / 3} {
			found = found || strings.Contains(string(content), string(data[at:][:min(48, len(data)/3)]))
		}
		return nil
	}))
	return found
}

// The people are readers of the corpus who have a minute and a half of speech each.
const (
	ada = iota
	ben
	cleo
	dev
)

var (
	peopleNames = []string{"Ada", "Ben", "Cleo", "Dev"}
	readers     = []string{"reader-5338", "reader-1272", "reader-4572", "reader-7601"}
	printCache  sync.Map
)

const takeSeconds = 12

// take is one of five stretches of a person's speech.
func take(t testing.TB, person, n int) []float32 {
	t.Helper()
	path := testkit.WAV(t, "newsroom", "enrol", readers[person], "clip")
	return must(audio.ReadAll(t.Context(), path, audio.Options{Start: float64(n * takeSeconds), End: float64((n + 1) * takeSeconds)}))
}

// printOfTake is made once, so that scripts can have real voiceprints at no cost.
func printOfTake(t testing.TB, person, n int) speakers.Voiceprint {
	t.Helper()
	if print, found := printCache.Load([2]int{person, n}); found {
		return print.(speakers.Voiceprint)
	}
	samples := audio.Samples(take(t, person, n))
	print := must(pipeline.MainVoice(t.Context(), speakers.Default(), &samples)).Print
	printCache.Store([2]int{person, n}, print)
	return print
}

func clipOf(t testing.TB, parts ...[]float32) contract.Clip {
	path := filepath.Join(t.TempDir(), "clip.wav")
	check(audio.WriteFile(path, slices.Concat(parts...)))
	return contract.Clip{Path: path}
}

// enrol enrols a person from their first two takes.
func (r *rig) enrol(person int) *contract.Enrolled {
	enrolled := must(r.Enroller.Enroll(r.ctx, contract.Enrolment{Who: contract.Who{Name: peopleNames[person]}, Clips: []contract.Clip{clipOf(r.t, take(r.t, person, 0), take(r.t, person, 1))}}))
	check(r.Settle(r.ctx))
	return enrolled
}

// cast is a script in which each person speaks one take for 20 seconds.
func cast(t testing.TB, audio string, n int, people ...int) script {
	s := script{Audio: audio, Seconds: float64(25 * len(people))}
	for i, person := range people {
		s.Voices = append(s.Voices, says(printOfTake(t, person, n), float64(25*i), float64(25*i+20)))
	}
	return s
}

// anotherModel has the built-in one's cohort but for n voices, so that it scores otherwise.
func anotherModel(n int) *speakers.Model {
	parts := speakers.Default().Parts
	parts.Cohort = parts.Cohort[n:]
	return must(speakers.New(parts))
}
