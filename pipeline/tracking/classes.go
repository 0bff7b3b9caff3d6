package tracking

import "fmt"

// Condition is the kind of sound in a generic class.
type Condition string

// The conditions of the paper's Table 2.
const (
	Wide      Condition = "wide"
	Narrow    Condition = "narrow"
	OverMusic Condition = "over-music"
	Music     Condition = "music"
	Other     Condition = "other"
)

// Class is a generic class. Together they are the world model.
type Class struct {
	Condition Condition
	Female    bool
}

// Classes lists the generic classes.
func Classes() []Class {
	return []Class{
		{Wide, true}, {Wide, false}, {Narrow, true}, {Narrow, false}, {OverMusic, true}, {OverMusic, false},
		{Condition: Music}, {Condition: Other},
	}
}

// Sizes lists the numbers of Gaussians that a model file has each class in.
func Sizes() []int { return []int{16, 32, 64, 128} }

// Speech is false for Music and Other.
func (c Class) Speech() bool { return c.Condition != Music && c.Condition != Other }

// Key names the class's mixture of one size in a model file.
func (c Class) Key(gaussians int) string {
	switch {
	case !c.Speech():
		return fmt.Sprintf("%s/%d", c.Condition, gaussians)
	case c.Female:
		return fmt.Sprintf("%s-female/%d", c.Condition, gaussians)
	}
	return fmt.Sprintf("%s-male/%d", c.Condition, gaussians)
}
