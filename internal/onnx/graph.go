package onnx

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Graph writes a model in the format of onnx.proto, whose field numbers appear here. Values are known
// by their names. The zero Graph is empty.
type Graph struct {
	model []byte
	names int
}

// Reserve makes room for about so many bytes of weights. Without it, a large model is copied many times as it grows.
func (g *Graph) Reserve(bytes int) { g.model = append(make([]byte, 0, len(g.model)+bytes), g.model...) }

// Attributes hold an int, a float64 or an []int each.
type Attributes map[string]any

const (
	fileVersion   = 8
	operatorSet   = 18
	runtimeDomain = "com.microsoft"
)

// message is a part of the file.
type message []byte

func (m message) number(field protowire.Number, value int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) text(field protowire.Number, value string) message {
	return m.part(field, message(value))
}

func (m message) part(field protowire.Number, value message) message {
	return append(m.header(field, len(value)), value...)
}

func (m message) header(field protowire.Number, size int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.BytesType), uint64(size))
}

// add appends a field of the graph, whose content is head and then body. A reader joins all the graphs
// of a file into one, so the weights are copied only once.
func (g *Graph) add(field protowire.Number, head message, body []byte) {
	head = append(message{}.header(field, len(head)+len(body)), head...)
	g.model = append(append(message(g.model).header(7, len(head)+len(body)), head...), body...)
}

func (g *Graph) newName() string {
	g.names++
	return strconv.Itoa(g.names)
}

// Input declares an input of any shape.
func Input[T Element](g *Graph, name string) string {
	g.add(11, message{}.text(1, name).part(2, message{}.part(1, message{}.number(1, TypeOf[T]()))), nil)
	return name
}

// Output declares a value as an output.
func (g *Graph) Output(name string) { g.add(12, message{}.text(1, name), nil) }

// Constant stores a tensor in the graph. With no shape it is one number.
func Constant[T Element](g *Graph, data []T, shape ...int) string {
	t := NewTensor(g.newName(), data, shape...)
	head := message{}.number(2, t.elementType).text(8, t.name)
	for _, size := range shape {
		head = head.number(1, size)
	}
	g.add(5, head.header(9, len(t.data)), t.data)
	return t.name
}

// Op applies an operator that has one output. An empty input is one that is left out.
func (g *Graph) Op(operator string, attributes Attributes, inputs ...string) string {
	output := g.newName()
	g.Node(operator, attributes, inputs, output)
	return output
}

// Node applies an operator, and gives its outputs these names. The runtime's own operators are written as
// com.microsoft.NAME.
func (g *Graph) Node(operator string, attributes Attributes, inputs []string, outputs ...string) {
	var node message
	if name, own := strings.CutPrefix(operator, runtimeDomain+"."); own {
		node, operator = node.text(7, runtimeDomain), name
	}
	node = node.text(4, operator)
	for _, input := range inputs {
		node = node.text(1, input)
	}
	for _, output := range outputs {
		node = node.text(2, output)
	}
	for name, value := range attributes {
		node = node.part(5, attribute(name, value))
	}
	g.add(1, node, nil)
}

func attribute(name string, value any) message {
	const typeField, floatType, intType, intsType = 20, 1, 2, 7
	m := message{}.text(1, name)
	switch value := value.(type) {
	case float64:
		return protowire.AppendFixed32(protowire.AppendTag(m.number(typeField, floatType), 2, protowire.Fixed32Type), math.Float32bits(float32(value)))
	case int:
		return m.number(typeField, intType).number(3, value)
	case []int:
		for _, item := range value {
			m = m.number(8, item)
		}
		return m.number(typeField, intsType)
	}
	panic(fmt.Sprintf("the attribute %s is a %T", name, value))
}

// Model is the finished file, for Open.
func (g *Graph) Model() []byte {
	return message(g.model).number(1, fileVersion).part(7, message{}.text(2, "indexd")).
		part(8, message{}.number(2, operatorSet)).part(8, message{}.text(1, runtimeDomain).number(2, 1))
}
