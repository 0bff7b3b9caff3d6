package audio

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"indexd/internal/parallel"
)

// containers are the demuxers that ffmpeg may use. None of them opens a second file, as those for
// playlists, concat scripts and manifests do.
const containers = "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dsf,dss,dts,dv,eac3,flac,flv,gxf,loas,matroska,mov,mp3," +
	"mpc,mpc8,mpeg,mpegts,mxf,nistsphere,nut,ogg,oma,rm,shn,tak,tta,voc,w64,wav,wtv,wv"

const (
	// preroll is how many seconds before a span ffmpeg seeks. Decoders need some earlier audio to start, and a
	// transport stream may store the sound ahead of its picture.
	preroll = 2
	// stallLimit is how long ffmpeg may write nothing before it counts as hung.
	stallLimit = 5 * time.Minute
)

var errStalled = errors.New("ffmpeg stopped answering")

// HaveFFmpeg reports whether formats other than WAV can be read now.
func HaveFFmpeg() bool {
	_, err := exec.LookPath("ffmpeg")
	return err == nil
}

// decoding holds the options for one run of ffmpeg.
type decoding struct {
	track int
	// merged is the number of mono tracks to read as the channels of one.
	merged int
	// deep asks for float samples. Otherwise they have 16 bits, which halves the cost of the pipe.
	deep bool
	// seek is in seconds. If there is a shortcut, it is used to get there.
	seek     int64
	shortcut shortcut
}

// arguments ask for the track at its own rate, in Matroska, which keeps the time stamps so that we can fill gaps.
// ffmpeg's own gap filling restarts from zero whenever a broadcast changes its channel layout.
func (d decoding) arguments(path string) []string {
	args := []string{
		"-nostdin", "-hide_banner", "-nostats", "-loglevel", "level+info", "-copyts", "-threads", "1",
		"-protocol_whitelist", "file", "-format_whitelist", containers,
	}
	if d.shortcut.offset > 0 {
		args = append(args, "-f", "mp3", "-skip_initial_bytes", strconv.FormatInt(d.shortcut.offset, 10))
	} else if d.seek > 0 {
		args = append(args, "-noaccurate_seek", "-ss", strconv.FormatInt(d.seek, 10))
	}
	args = append(args, "-i", "file:"+path)
	if d.merged > 0 {
		var inputs strings.Builder
		for i := range d.merged {
			fmt.Fprintf(&inputs, "[0:a:%d]", i)
		}
		args = append(args, "-filter_complex", fmt.Sprintf("%samerge=inputs=%d", inputs.String(), d.merged))
	} else {
		args = append(args, "-map", fmt.Sprintf("0:a:%d", max(0, d.track-1)))
	}
	codec := "pcm_s16le"
	if d.deep {
		codec = "pcm_f32le"
	}
	return append(args,
		"-vn", "-sn", "-dn", "-map_metadata", "-1", "-map_chapters", "-1", "-filter_threads", "1", "-max_error_rate", "1",
		"-c:a", codec, "-f", "matroska", "-write_crc32", "0", "-flush_packets", "0", "pipe:1")
}

// isDeepFLAC reports whether a FLAC file has more than 16 bits, which saves ffmpeg a run to find out.
func isDeepFLAC(file io.ReaderAt) bool {
	var start [21]byte
	_, err := file.ReadAt(start[:], 0)
	return err == nil && string(start[:4]) == "fLaC" && start[20]&1 == 1
}

// openFFmpeg starts to decode at a whole second. It runs ffmpeg a second time if the first run's description of the
// file shows that other options are needed.
func openFFmpeg(ctx context.Context, file *os.File, size int64, want decoding, length float64, from int64) (opened track, err error) {
	d, err := startFFmpeg(ctx, file, size, want)
	if err != nil {
		return track{}, err
	}
	// This also stops ffmpeg after a panic.
	defer func() {
		if opened.decoder == nil && d != nil {
			d.Close()
		}
	}()
	input, better := d.log.input, want
	better.deep = want.deep || input.deep
	if want.track == 0 && input.splitChannels() {
		better.merged = input.tracks
	}
	restarts := length > 0 && input.clockMayRestart() && math.Abs(input.seconds-length) > preroll
	if restarts || input.seeksByByteRate() {
		better.seek = 0
	}
	if better != want {
		d.Close()
		if d, err = startFFmpeg(ctx, file, size, better); err != nil {
			return track{}, err
		}
	}
	layout, err := d.begin(better, from)
	if err != nil {
		return track{}, err
	}
	return track{decoder: d, layout: layout, seconds: cmp.Or(want.shortcut.length, input.seconds), tags: input.tags}, nil
}

type ffmpegDecoder struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	file     *os.File
	size     int64
	output   io.Reader
	log      *ffmpegLog
	timeline *timeline
	// wait gives the process's result, once all of its output has been read or it was cancelled.
	wait    func() error
	damaged string
}

// startFFmpeg returns once ffmpeg has described its input, or has given up.
func startFFmpeg(ctx context.Context, file *os.File, size int64, want decoding) (*ffmpegDecoder, error) {
	if !HaveFFmpeg() {
		return nil, fmt.Errorf("audio other than uncompressed WAV %w", ErrNeedsFFmpeg)
	}
	path, err := filepath.Abs(file.Name())
	if err != nil {
		return nil, unavailable(err)
	}
	d := &ffmpegDecoder{file: file, size: size, log: newFFmpegLog(path)}
	if err := d.start(ctx, want.arguments(path)); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *ffmpegDecoder) start(ctx context.Context, arguments []string) error {
	d.ctx, d.cancel = context.WithCancelCause(ctx)
	command := exec.CommandContext(d.ctx, "ffmpeg", arguments...)
	// FFREPORT would write a log into the working folder, which may be a watched one.
	command.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "FFREPORT=") }), "AV_LOG_FORCE_NOCOLOR=1")
	stdout, outErr := command.StdoutPipe()
	stderr, logErr := command.StderrPipe()
	if err := errors.Join(outErr, logErr, command.Start()); err != nil {
		d.cancel(nil)
		return fmt.Errorf("%w: starting ffmpeg: %w", ErrUnavailable, err)
	}
	stall := time.AfterFunc(stallLimit, func() { d.cancel(errStalled) })
	defer stall.Stop()
	logEnded := make(chan struct{})
	go func() {
		defer close(logEnded)
		// With nobody reading its log, ffmpeg would block, so a panic here stops it.
		if err := parallel.Catch(func() error { d.log.read(stderr); return nil }); err != nil {
			d.cancel(err)
		}
	}()
	d.output = watchedReader{stdout, stall}
	d.wait = sync.OnceValue(func() error {
		<-logEnded
		return command.Wait()
	})
	select {
	case <-d.log.described:
	case <-logEnded:
	}
	return nil
}

// begin reads the start of ffmpeg's output.
func (d *ffmpegDecoder) begin(asked decoding, from int64) (layout, error) {
	input := d.log.input
	if input.seconds > MaxSeconds && !input.estimated {
		return layout{}, ErrTooLong
	}
	if input.tracks > 0 && asked.track > input.tracks {
		return layout{}, fmt.Errorf("%w: track %d was asked for, and it has %d", ErrNoTrack, asked.track, input.tracks)
	}
	packets := &matroskaReader{input: bufio.NewReaderSize(d.output, 64<<10)}
	layout, err := packets.readHeader(asked.deep)
	if err == nil {
		d.timeline = newTimeline(packets, input.start-asked.shortcut.at, from, asked.seek > 0)
		return layout, layout.check()
	}
	if err := d.finish(); err != nil {
		return layout, err
	}
	switch {
	case input.container == "":
		return layout, fmt.Errorf("%w: it is not a recording in a known format, or is too damaged", ErrNotAudio)
	case input.tracks == 0:
		return layout, fmt.Errorf("%w: it has no sound track", ErrNotAudio)
	}
	return layout, fmt.Errorf("%w: ffmpeg says: %s", ErrNotAudio, d.log.firstError)
}

func (d *ffmpegDecoder) Read(p []byte) (int, error) {
	n, err := d.timeline.Read(p)
	if err == nil {
		return n, nil
	}
	if err := d.finish(); err != nil {
		return n, err
	}
	// ffmpeg succeeds on damaged input, so look at what came out.
	input := d.log.input
	switch {
	case !input.estimated && !input.video && !input.clockMayRestart() && d.timeline.clock() < input.start+input.seconds-1:
		d.damaged = "it is cut short"
	case d.timeline.broken:
		d.damaged = "it has gaps"
	case d.log.decodeErrors > 0 || d.wait() != nil:
		d.damaged = "parts of it cannot be decoded"
	}
	return n, io.EOF
}

// finish waits for ffmpeg, and returns an error if it ended for a reason other than the file's content.
func (d *ffmpegDecoder) finish() error {
	_, _ = io.Copy(io.Discard, d.output) // The process's result tells more than the pipe's.
	exit, failed := errors.AsType[*exec.ExitError](d.wait())
	switch cause := context.Cause(d.ctx); {
	case errors.Is(cause, errStalled):
		return unavailable(cause)
	case errors.As(cause, new(*parallel.Panic)):
		return cause
	case cause != nil:
		return d.ctx.Err()
	case failed && (!exit.Exited() || exit.ExitCode() == 255): // It exits with 255 on a signal that it catches.
		return fmt.Errorf("%w: ffmpeg was stopped: %w", ErrUnavailable, exit)
	}
	// To ffmpeg, a share that went away looks like the end of the file.
	if _, err := d.file.ReadAt(make([]byte, 1), d.size-1); errors.Is(err, io.EOF) {
		return errShrank
	} else if err != nil {
		return unavailable(err)
	}
	return nil
}

func (d *ffmpegDecoder) damage() string { return d.damaged }

func (d *ffmpegDecoder) Close() error {
	d.cancel(nil)
	_ = d.wait() // It was killed, or Read has reported its result.
	return nil
}

// watchedReader runs a timer during each Read.
type watchedReader struct {
	io.Reader
	stall *time.Timer
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.stall.Reset(stallLimit)
	defer r.stall.Stop()
	return r.Reader.Read(p)
}
