// Package speakers holds the world model, makes and scores voiceprints, and
// decides when a voice gets a name.
package speakers

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"indexd/internal/gmm"
	"indexd/internal/tdnn"
)

// Parts are what training makes. Model files store the field names of Parts and of the types in it, so those must not
// change.
type Parts struct {
	Hearing     Hearing
	Calibration Calibration
	// ClassNetwork gives the generic classes, and VoiceNetwork a sketch of the voice, for each block.
	ClassNetwork, VoiceNetwork tdnn.Network
	// Worlds are by WideView and NarrowView.
	Worlds [2]*World
	// TurnWorld is the small world model that segmentation uses.
	TurnWorld *World
	// Cohort holds the voiceprints against which scores are normalised.
	Cohort []Voiceprint
	// Embeddings are the cohort's neural views. They are empty if training had no speaker network.
	Embeddings [][]float32
	// WearDirections are taken out of every neural view, and already out of Embeddings. Older models have none.
	WearDirections []WearDirection
	// Classes are the tracking paper's generic classes.
	Classes map[string]*gmm.Mixture
}

// Model is a world model with its generic classes and cohort. It is read-only.
type Model struct {
	Parts
	file      []byte
	id        [idSize]byte
	views     [Views]view
	printSize int
	// A voiceprint has its metadata between these two offsets.
	metadataFrom, metadataTo int
	tier                     tier
	networks                 Networks
}

const idSize = 8

//go:embed default.model
var defaultFile []byte

// Default is the model that is built into the program.
var Default = sync.OnceValue(func() *Model {
	m, err := Load(defaultFile)
	if err != nil {
		panic(err)
	}
	return m
})

// A model's file is the signature, the gob of its contents, the bulk data, and the SHA-256 of all that. The bulk data
// is the worlds' directions and the cohort. It is used without copying, for a quick start.
const signature = "indexd model 2\n"

// contents holds the classes in a list, since the order of a map would change the file from run to run.
type contents struct {
	Parts      Parts
	ClassNames []string
	Classes    []*gmm.Mixture
	CohortSize int
}

// New makes a model of its parts.
func New(parts Parts) (*Model, error) {
	c := contents{Parts: parts, ClassNames: slices.Sorted(maps.Keys(parts.Classes))}
	for _, name := range c.ClassNames {
		c.Classes = append(c.Classes, parts.Classes[name])
	}
	var bulk []byte
	for band, world := range parts.Worlds {
		bare := *world
		bare.Damping = slices.Clone(world.Damping)
		for i, direction := range world.Damping {
			bulk, bare.Damping[i].Values = append(bulk, direction.Values...), nil
		}
		c.Parts.Worlds[band] = &bare
	}
	for _, voice := range parts.Cohort {
		// The cohort's voiceprints were made before the model had its ID.
		bulk = append(append(bulk, make([]byte, idSize)...), voice[idSize:]...)
	}
	c.Parts.Classes, c.Parts.Cohort, c.CohortSize = nil, nil, len(parts.Cohort)
	file := bytes.NewBufferString(signature)
	if err := gob.NewEncoder(file).Encode(c); err != nil {
		return nil, err
	}
	file.Write(bulk)
	sum := sha256.Sum256(file.Bytes())
	return Load(append(file.Bytes(), sum[:]...))
}

// Load reads what Bytes or indexd train wrote.
func Load(data []byte) (*Model, error) {
	data, t := cutTierMark(data)
	format1 := bytes.HasPrefix(data, []byte(format1Signature))
	if !format1 && !bytes.HasPrefix(data, []byte(signature)) || len(data) < len(signature)+sha256.Size {
		return nil, errors.New("not a model that this version of indexd can read")
	}
	body, sum := data[:len(data)-sha256.Size], data[len(data)-sha256.Size:]
	if sha256.Sum256(body) != [sha256.Size]byte(sum) {
		return nil, errors.New("the model is damaged or incomplete")
	}
	var c contents
	bulk := bytes.NewBuffer(body[len(signature):])
	if err := gob.NewDecoder(bulk).Decode(&c); err != nil {
		return nil, fmt.Errorf("the model is damaged: %w", err)
	}
	if format1 {
		c.Parts.completeFormat1()
	}
	m := &Model{Parts: c.Parts, file: data, id: [idSize]byte(sum)}
	prepared := func(stored *gmm.Mixture) *gmm.Mixture { return gmm.New(stored.Weights, stored.Means, stored.Variances) }
	m.Classes = map[string]*gmm.Mixture{}
	for i, name := range c.ClassNames {
		m.Classes[name] = prepared(c.Classes[i])
	}
	for band, stored := range m.Worlds {
		m.Worlds[band] = NewWorld(m.Hearing.Bank, stored.FrontEnd, prepared(stored.Mixture))
		m.Worlds[band].Centre, m.Worlds[band].Damping = stored.Centre, stored.Damping
		for i := range stored.Damping {
			stored.Damping[i].Values = bulk.Next(len(stored.Centre))
		}
	}
	m.TurnWorld = NewWorld(m.Hearing.Bank, m.TurnWorld.FrontEnd, prepared(m.TurnWorld.Mixture))
	m.printSize = idSize
	m.addView(WideView, twoBits{}, len(m.Worlds[WideView].Centre))
	m.addView(NarrowView, twoBits{}, len(m.Worlds[NarrowView].Centre))
	m.addView(SketchView, signedBytes{}, m.VoiceNetwork.Outputs())
	if !format1 {
		m.metadataFrom, m.metadataTo = m.printSize, m.printSize+metadataSize
		m.printSize = m.metadataTo
	}
	if bulk.Len() != c.CohortSize*m.printSize {
		return nil, errors.New("the model is damaged: its parts do not fit together")
	}
	for voice := range slices.Chunk(bulk.Bytes(), m.printSize) {
		m.Cohort = append(m.Cohort, voice)
		for i := range NeuralView {
			m.views[i].cohort = append(m.views[i].cohort, m.views[i].in(voice))
		}
	}
	if t != builtInTier {
		return m.onTier(t)
	}
	return m, nil
}

func (m *Model) addView(i int, c coding, dims int) *view {
	v := &m.views[i]
	*v = view{coding: c, offset: m.printSize, size: partVector + c.size(dims)}
	m.printSize += v.size
	return v
}

// ID names the model by its content.
func (m *Model) ID() string { return hex.EncodeToString(m.id[:]) }

// DefaultID is the ID of the built-in model, read from the checksum at the end of its file. It does not load the
// model.
func DefaultID() string {
	return hex.EncodeToString(defaultFile[len(defaultFile)-sha256.Size:][:idSize])
}
