// Package speakers holds the world model, makes and scores voiceprints, and
// decides when a voice gets a name.
package speakers

import "errors"

// Model is a world model with its generic classes, cohort and calibration. It is read-only.
type Model struct{}

// Default is the model that is built into the program.
func Default() *Model { return &Model{} }

// Load reads what Bytes or indexd train wrote.
func Load(data []byte) (*Model, error) { return nil, errors.ErrUnsupported }

// ID names the model by its content.
func (m *Model) ID() string { return "" }

// Bytes is the model's file.
func (m *Model) Bytes() []byte { return nil }

// Voiceprint is the fixed-size summary of a voice, a sample or a speaker: at most 8 KB.
type Voiceprint []byte

// Model is the ID of the model that made the voiceprint.
func (v Voiceprint) Model() string { return "" }

// Combine makes a speaker's voiceprint from those of their samples, or a group's from its voices'.
func (m *Model) Combine(prints []Voiceprint) (Voiceprint, error) { return nil, errors.ErrUnsupported }

// Landmarks are the 16 cohort voices nearest to a voice, nearest first, each below 4096. Voices of
// one person tend to share some, which finds likely matches without comparing all pairs.
func (m *Model) Landmarks(voice Voiceprint) ([]int, error) { return nil, errors.ErrUnsupported }

// Compare is the natural log of how much likelier two voiceprints are if they are one person's
// than if they are two people's. It is symmetric, does not depend on who else is enrolled, takes
// a microsecond or two, and refuses voiceprints of another model.
func (m *Model) Compare(a, b Voiceprint) (float64, error) { return 0, errors.ErrUnsupported }
