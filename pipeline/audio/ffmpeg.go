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
	"strconv"
)

// containers are the demuxers that ffmpeg may use. None of them opens a second file, as those for
// playlists, concat scripts and manifests do.
const containers = "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dsf,dss,dts,dv,eac3,flac,flv,gxf,loas,matroska,mov,mp3," +
	"mpc,mpc8,mpeg,mpegts,mxf,nistsphere,nut,ogg,oma,rm,shn,tak,tta,voc,w64,wav,wtv,wv"

const (
	// preroll is how many seconds before a span ffmpeg seeks. Decoders need some earlier audio to start, and a
	// transport stream may store the sound ahead of its picture.
	preroll = 2
	// farSeek is how many seconds before its target a seek may land.
	farSeek = 60
	// leastByteRate is fewer bytes a second than any coding of speech takes.
	leastByteRate = 250
)

// source is the bytes that ffmpeg reads: a whole file, or one of its parts.
type source struct {
	file *os.File
	// path is absolute, and size is that of the whole file.
	path       string
	size       int64
	start, end int64
	// wav is the file's WAV header, if it has one.
	wav wavHeader
}

func (s source) bytes() *io.SectionReader { return io.NewSectionReader(s.file, s.start, s.end-s.start) }

func (s source) url() string {
	if s.end-s.start == s.size {
		return "file:" + s.path
	}
	return fmt.Sprintf("subfile,,start,%d,end,%d,,:file:%s", s.start, s.end, s.path)
}

// check tells whether the file is still there. To ffmpeg, a share that went away looks like the end of the file.
func (s source) check() error {
	if _, err := s.file.ReadAt(make([]byte, 1), s.size-1); errors.Is(err, io.EOF) {
		return errShrank
	} else if err != nil {
		return unavailable(err)
	}
	return nil
}

// decoding holds the options for one run of ffmpeg.
type decoding struct {
	// track counts from 1.
	track int
	// rate is the sample rate to convert to, or 0 for the track's own.
	rate int
	// deep asks for float samples. Otherwise they have 16 bits, which halves the cost of the pipe.
	deep bool
	// lift is a number of seconds to add to the time stamps, since Matroska cannot hold negative ones.
	lift int64
	// seek is in seconds. If there is a shortcut, it is used to get there.
	seek     int64
	shortcut shortcut
}

// inputArguments come first in every run that reads a file.
func inputArguments() []string {
	return []string{
		"-nostdin", "-hide_banner", "-nostats", "-loglevel", "level+info", "-copyts", "-threads", "1",
		"-protocol_whitelist", "file,subfile", "-format_whitelist", containers,
	}
}

// arguments ask for the track in Matroska, which keeps the time stamps so that we can fill gaps.
// ffmpeg's own gap filling restarts from zero whenever a broadcast changes its channel layout.
func (d decoding) arguments(from source) []string {
	args := inputArguments()
	if d.shortcut.offset > 0 {
		args = append(args, "-f", "mp3", "-skip_initial_bytes", strconv.FormatInt(d.shortcut.offset, 10))
	} else {
		if from.wav.damage == damageUnfinished {
			args = append(args, "-ignore_length", "1")
		}
		if d.seek > 0 {
			args = append(args, "-noaccurate_seek", "-ss", strconv.FormatInt(d.seek, 10))
		}
	}
	args = append(args, "-i", from.url(), "-map", fmt.Sprintf("0:a:%d", d.track-1))
	if d.rate > 0 {
		args = append(args, "-ar", strconv.Itoa(d.rate))
	}
	if d.lift > 0 {
		args = append(args, "-output_ts_offset", strconv.FormatInt(d.lift, 10))
	}
	codec := "pcm_s16le"
	if d.deep {
		codec = "pcm_f32le"
	}
	return append(args,
		"-vn", "-sn", "-dn", "-map_metadata", "-1", "-map_chapters", "-1", "-filter_threads", "1", "-max_error_rate", "1",
		"-c:a", codec, "-f", "matroska", "-write_crc32", "0", "-flush_packets", "0", "pipe:1")
}

// suit changes the options to those that the described file needs. length is Options.Length.
func (d decoding) suit(input description, length float64) decoding {
	d.deep = d.deep || input.deep
	// A start just below zero is a codec's delay, which the timeline ignores.
	if input.start < -2*slack {
		d.lift = int64(math.Ceil(-input.start)) + farSeek
	}
	if d.shortcut.offset == 0 && !input.seekable(length) {
		d.seek = 0
	}
	return d
}

// isDeepFLAC reports whether a FLAC file has more than 16 bits, which saves ffmpeg a run to find out.
func isDeepFLAC(file io.ReaderAt) bool {
	var start [21]byte
	_, err := file.ReadAt(start[:], 0)
	return err == nil && string(start[:4]) == "fLaC" && start[20]&1 == 1
}

// ffmpegDecoder reads one track.
type ffmpegDecoder struct {
	ctx     context.Context
	source  source
	asked   decoding
	process *process

	input  description
	layout layout
	// start is the file's time stamp at which the recording begins.
	start    float64
	timeline *timeline
	damaged  string
}

// run starts ffmpeg with the given options, unless it is already running with them.
func (d *ffmpegDecoder) run(want decoding) (err error) {
	if d.process != nil && want == d.asked {
		return nil
	}
	d.Close()
	d.asked = want
	d.process, err = startProcess(d.ctx, want.arguments(d.source), newFFmpegLog(d.source.url()))
	return err
}

// begin readies the decoder to be read from a whole second.
func (d *ffmpegDecoder) begin(want decoding, from int64) error {
	if err := d.run(want); err != nil {
		return err
	}
	d.input = d.process.describe()
	d.start = d.input.start
	// In a small file, a great length more likely comes of a jump of its clock. Reading it will tell.
	if d.input.seconds > MaxSeconds && !d.input.estimated && float64(d.source.size) > leastByteRate*d.input.seconds {
		return ErrTooLong
	}
	if tracks := len(d.input.tracks); tracks > 0 && want.track > tracks {
		return fmt.Errorf("%w: track %d was asked for, and it has %d", ErrNoTrack, want.track, tracks)
	}
	unsought := want
	unsought.seek, unsought.shortcut = 0, shortcut{}
	// The file's start is that of the earliest clock, so only the track's first packet tells its own.
	ownClock := d.input.hasOwnClock(want.track)
	if ownClock {
		if err := d.readStart(unsought, from); err != nil {
			return err
		}
		if first, ok := d.timeline.packets.peek(0); ok {
			d.start = first.stamp - float64(want.lift)
		}
		d.timeline = d.newTimeline(d.timeline.packets, from)
		if want == unsought {
			return nil
		}
	}
	err := d.readStart(want, from)
	if want.seek == 0 || err != nil && !errors.Is(err, ErrNotAudio) {
		return err
	}
	// ffmpeg seeks by one track's clock, which need not be this one's.
	if err == nil && !d.timeline.packets.strayAhead() && (!ownClock || d.timeline.startsWithin(farSeek)) {
		return nil
	}
	return d.readStart(unsought, from)
}

// readStart runs ffmpeg and reads its output up to the first packet.
func (d *ffmpegDecoder) readStart(want decoding, from int64) (err error) {
	if err := d.run(want); err != nil {
		return err
	}
	if !d.input.hasOwnClock(want.track) {
		d.input = d.process.describe()
		d.start = d.input.start
	}
	packets := &matroskaReader{input: bufio.NewReaderSize(d.process, 64<<10)}
	if d.layout, err = packets.readHeader(want.deep); err == nil {
		d.timeline = d.newTimeline(packets, from)
		return d.layout.check()
	}
	if err := d.finish(); err != nil {
		return err
	}
	if err := checkFFmpeg(d.ctx); err != nil {
		return err
	}
	switch {
	case d.input.container == "":
		return fmt.Errorf("%w: it is not a recording in a known format, or is too damaged", ErrNotAudio)
	case len(d.input.tracks) == 0:
		return fmt.Errorf("%w: it has no sound track", ErrNotAudio)
	}
	return fmt.Errorf("%w: ffmpeg says: %s", ErrNotAudio, d.process.log.firstError)
}

func (d *ffmpegDecoder) newTimeline(packets *matroskaReader, from int64) *timeline {
	t := newTimeline(packets, d.start+float64(d.asked.lift)-d.asked.shortcut.at, from, d.asked.seek > 0)
	t.ignoreStamps = d.input.stampsDrift()
	return t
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
	input, log := d.input, d.process.log
	short := d.timeline.clock()-float64(d.asked.lift) < input.start+input.seconds-1
	switch {
	case short && !input.estimated && !input.video && !input.clockMayRestart():
		d.damaged = damageCutShort
	case d.timeline.gaps || d.timeline.restarted && !input.joinable():
		d.damaged = damageGaps
	case d.process.wait() != nil || log.decodeErrors > 0 && (!input.joinable() || !cleanlyJoined(d.source.bytes())):
		d.damaged = damageUndecodable
	case log.newTrack:
		d.damaged = damageLateTrack
	}
	return n, io.EOF
}

// finish waits for ffmpeg, and returns an error if it ended for a reason other than the file's content.
func (d *ffmpegDecoder) finish() error {
	if err := d.process.finish(); err != nil {
		return err
	}
	return d.source.check()
}

func (d *ffmpegDecoder) damage() string { return cmp.Or(d.damaged, d.source.wav.damage) }

func (d *ffmpegDecoder) Close() error {
	if d.process != nil {
		d.process.stop()
	}
	return nil
}
