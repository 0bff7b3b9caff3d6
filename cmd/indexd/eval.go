package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"indexd/internal/config"
	"indexd/internal/eval"
	"indexd/internal/library"
	"indexd/pipeline/tracking"
	"indexd/speakers"
)

type evalCommand struct {
	Dir    string `arg:"" name:"reference-dir" type:"existingdir" help:"A folder of recordings, each with NAME.rttm and an optional NAME.tsv beside it."`
	Enroll string `type:"existingdir" placeholder:"DIR" help:"Enrol one sub-folder per speaker, in memory. The default is the library in --data."`
	jsonFlag
	methodFlags
	trackFlags
	ReferenceTurns bool   `xor:"mode" help:"Take the turns from the reference, and measure only the naming."`
	Sweep          string `xor:"mode" type:"path" placeholder:"FILE.svg" help:"Measure ml, loop and hierarchy over a range of BIC thresholds, and draw a chart."`
	DET            string `xor:"mode" name:"det" type:"path" placeholder:"FILE.svg" help:"Measure every segmenter, and DISTBIC over a range of thresholds, and draw the DET plot."`
}

func (*evalCommand) Help() string { return "It stores nothing." }

func (c *evalCommand) Validate() error {
	chart := c.Sweep + c.DET
	switch {
	case chart != "" && !strings.EqualFold(filepath.Ext(chart), ".svg"):
		return fmt.Errorf("%s: a chart's name must end in .svg", chart)
	case chart != "" && (c.Segmenter != "" || c.usesTracking() || c.Threshold != 0):
		return errors.New("--sweep and --det choose their own segmenters, classifiers and thresholds")
	case c.ReferenceTurns && (c.Segmenter != "" || c.Speakers != 0 || c.Threshold != 0):
		return errors.New("--reference-turns needs no --segmenter, --speakers or --threshold")
	case c.Sweep != "":
		// A sweep runs all of the paper's classifiers, so any one will do for the checks.
		c.Classifier = tracking.Classifiers()[0]
	}
	return c.check()
}

// figures are what eval prints.
type figures interface{ WriteText(io.Writer) error }

func (c *evalCommand) Run(ctx context.Context, settings *config.Config) error {
	if chart := c.Sweep + c.DET; chart != "" {
		if err := settings.CheckOutput(ctx, chart); err != nil {
			return err
		}
	}
	references, err := eval.ReadSet(c.Dir)
	if err != nil {
		return err
	}
	model, err := settings.LoadModel(ctx)
	if err != nil {
		return err
	}
	progress := newProgress()
	set := &eval.Set{References: references, Audio: c.audioOptions(), Workers: settings.Workers, Progress: progress.show}
	result, err := c.measure(ctx, set, model, settings.Data)
	progress.clear()
	if err != nil {
		return err
	}
	if c.JSON {
		err = json.NewEncoder(os.Stdout).Encode(result)
	} else {
		err = result.WriteText(os.Stdout)
	}
	if chart, ok := result.(interface{ WriteSVG(io.Writer) error }); ok && err == nil {
		return writeOutput(c.Sweep+c.DET, 0o644, chart.WriteSVG)
	}
	return err
}

func (c *evalCommand) measure(ctx context.Context, set *eval.Set, model *speakers.Model, dataDir string) (_ figures, err error) {
	if c.DET != "" {
		return set.DET(ctx, model, c.Speakers)
	}
	if !c.usesTracking() {
		library := eval.NewLibrary(model)
		if set.Enrolled, err = c.fillLibrary(ctx, library, model, dataDir); err != nil {
			return nil, err
		}
		if c.ReferenceTurns {
			return set.Measure(ctx, library.OnReferenceTurns)
		}
		return set.Measure(ctx, library.Method(c.settings()))
	}
	tracker, err := tracking.New(model, c.trackingSettings())
	if err != nil {
		return nil, err
	}
	if c.Enroll != "" {
		set.Enrolled, err = enrolFolder(ctx, tracker, c.Enroll)
	} else {
		set.Enrolled, err = enrolSamples(ctx, tracker, dataDir)
	}
	if err != nil {
		return nil, err
	}
	if c.Sweep != "" {
		return set.Sweep(ctx, tracker)
	}
	return set.Measure(ctx, eval.Tracked(tracker, c.ReferenceTurns))
}

// fillLibrary enrols the folder of --enroll, or else adds the stored voiceprints. It returns the names.
func (c *evalCommand) fillLibrary(ctx context.Context, into *eval.Library, model *speakers.Model, dataDir string) ([]string, error) {
	if c.Enroll != "" {
		return enrolFolder(ctx, into, c.Enroll)
	}
	stored, err := library.Read(ctx, dataDir, model)
	if err != nil {
		return nil, err
	}
	var names []string
	for name, print := range stored.Speakers {
		into.Add(name, print)
		names = append(names, name)
	}
	return names, nil
}

func enrolFolder(ctx context.Context, into eval.Enroller, dir string) ([]string, error) {
	people, err := eval.ReadPeople(dir)
	if err != nil {
		return nil, err
	}
	return enrolPeople(ctx, into, people)
}
