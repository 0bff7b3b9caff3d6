package audio

import (
	"context"
	"errors"
	"io"
	"slices"
)

const (
	// auditionSeconds is how much is heard of a track in another programme or language, to choose whether it is read.
	auditionSeconds = 60
	// A second is silent if it is this many times weaker than the track's loudest.
	silenceRatio = 1000
	// noSound is the mean square under which there is only rounding noise.
	noSound = 1e-8
)

// chooseTracks returns the numbers of the tracks to read when none was asked for, and says why any is left out.
// If a channel was asked for, it is one of the first track.
//
// All tracks are read, since each may have a speaker's microphone. The exception is another programme or language that
// plays while the first talks: in a mix of the two, nobody could be recognised.
func chooseTracks(ctx context.Context, from source, input description, oneChannel bool) (numbers []int, unread string, err error) {
	var rivals []int
	for i, t := range input.tracks {
		switch {
		case t.late && input.container == "mpegts" && !carriesPID(from.bytes(), t.id):
		case len(numbers) > 0 && t.rivals(input.tracks[numbers[0]-1]) && !input.splitChannels():
			rivals = append(rivals, i+1)
		default:
			numbers = append(numbers, i+1)
		}
	}
	switch {
	case len(numbers) == 0:
		return []int{1}, "", nil
	case oneChannel && !input.splitChannels():
		return numbers[:1], "", nil
	}
	if len(rivals) > 0 {
		if numbers, unread, err = admitRivals(ctx, from, numbers, rivals); err != nil {
			return nil, "", err
		}
	}
	if len(numbers) > maxTracks {
		return numbers[:maxTracks], damageManyTracks, nil
	}
	return numbers, unread, nil
}

// admitRivals adds the rivals that take turns with the chosen tracks, or talk where those do not.
func admitRivals(ctx context.Context, from source, chosen, rivals []int) (numbers []int, unread string, err error) {
	var taken [auditionSeconds]bool
	for i, number := range slices.Concat(chosen, rivals) {
		sound, talk, err := audition(ctx, from, number)
		if err != nil {
			return nil, "", err
		}
		over, alone := 0, 0
		for second := range taken {
			if taken[second] && sound[second] {
				over++
			} else if talk[second] {
				alone++
			}
		}
		if i >= len(chosen) && over > alone {
			unread = damageRival
			continue
		}
		numbers = append(numbers, number)
		for second := range taken {
			taken[second] = taken[second] || talk[second]
		}
	}
	return numbers, unread, nil
}

// audition tells in which of its first seconds a track has any sound, and in which that varies as speech does.
func audition(ctx context.Context, from source, number int) (sound, talk [auditionSeconds]bool, err error) {
	stream, err := openSource(ctx, from, Options{Track: number, End: auditionSeconds})
	if errors.Is(err, ErrNotAudio) {
		return sound, talk, nil
	} else if err != nil {
		return sound, talk, err
	}
	defer stream.track.Close()
	var levels [auditionSeconds * blocksPerSecond]float32
	block := make([]float32, Rate/blocksPerSecond)
	for i := range levels {
		n, err := stream.Read(block)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return sound, talk, err
		}
		levels[i] = meanSquare(block[:n])
	}
	floor := max(noSound, slices.Max(levels[:])/silenceRatio)
	for i := range sound {
		second := levels[i*blocksPerSecond:][:blocksPerSecond]
		sound[i] = slices.Max(second) > floor
		talk[i] = sound[i] && slices.Max(second) > speechRatio*slices.Min(second)
	}
	return sound, talk, nil
}
