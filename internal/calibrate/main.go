// Command calibrate fits the weights of naming in internal/train/calibration.go to some sets of recordings,
// and measures each set with weights that were fitted without it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"

	"indexd/internal/eval"
	"indexd/internal/network"
	"indexd/speakers"
)

const usage = `usage: calibrate [-model FILE] [-network DIR] GROUP=RECORDINGS,SAMPLES...

Sets that hold the same people, such as degraded copies, share a GROUP and are left out together.`

func main() {
	modelFile := flag.String("model", "", "a model `file`, instead of the built-in one")
	networkDir := flag.String("network", "", "the networks' `folder`, to fit the neural tier")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal(usage)
	}
	model, err := loadModel(*modelFile, *networkDir)
	if err != nil {
		log.Fatal(err)
	}
	var sets []*set
	for _, argument := range flag.Args() {
		s, err := readSet(argument)
		if err != nil {
			log.Fatal(err)
		}
		sets = append(sets, s)
	}
	if err := calibrate(context.Background(), model, sets); err != nil {
		log.Fatal(err)
	}
}

func loadModel(file, networkDir string) (*speakers.Model, error) {
	model := speakers.Default()
	if file != "" {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if model, err = speakers.Load(data); err != nil {
			return nil, err
		}
	}
	if networkDir == "" {
		return model, nil
	}
	opened, err := network.Open(networkDir)
	if err != nil {
		return nil, err
	}
	cache := &cachedNetworks{Networks: opened.Networks}
	return model.WithNetworks(speakers.Networks{Embedder: cache, Segmenter: cache})
}

func calibrate(ctx context.Context, model *speakers.Model, sets []*set) error {
	var pairs []pair
	for _, s := range sets {
		more, err := s.pairs(ctx, model)
		if err != nil {
			return err
		}
		pairs = append(pairs, more...)
	}
	factors := factorsOf(model)
	weights := fit(factors, pairs)
	for _, f := range factors {
		fmt.Printf("speakers.%s: %.2f,\n", f.name, weights[f.term])
	}
	fmt.Println("With each set's group left out of the fit: der, named_false, named_miss, hit_precision, hit_recall")
	for _, s := range sets {
		others := slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return p.group == s.group })
		if len(others) == 0 {
			return errors.New("there is no other group to fit on")
		}
		fitted, weights := *model, fit(factors, others)
		for kind, terms := range speakers.ByKind(weights, weights) {
			if ofTier(model, kind) {
				fitted.Calibration.Naming[kind] = terms
			}
		}
		report, err := s.measure(ctx, &fitted)
		if err != nil {
			return err
		}
		fmt.Println(s.name, figures(report))
	}
	return nil
}

func figures(r *eval.Report) (values []float64) {
	for _, value := range []*float64{r.DER, r.NamedFalse, r.NamedMiss, r.HitPrecision, r.HitRecall} {
		if value != nil {
			values = append(values, *value)
		}
	}
	return values
}
