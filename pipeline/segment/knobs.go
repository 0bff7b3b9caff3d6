package segment

var Knobs = map[string]float32{}

func K(name string, value float32) float32 {
	if v, ok := Knobs[name]; ok {
		return v
	}
	return value
}
