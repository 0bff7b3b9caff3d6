package train

import "indexd/speakers"

// Copies: for each speaker, several copies.
func (c *Corpus) Copies(n int, narrow bool, ripple float64, each func(speaker, copy int, s speakers.Stretch)) int {
	groups := c.bySpeaker()
	inParallel(len(groups), func(i int) {
		s := newSimulator(c, 5, uint64(i))
		for k := range n {
			clip := groups[i][k%len(groups[i])]
			x := s.excerpt(clip, 1, min(len(clip.Samples), 30*rate))
			r := 0.0
			if k > 0 {
				r = ripple
				x = s.degrade(x, conditions{narrow: narrow && s.chance(0.5), musicBed: s.chance(0.25)})
			}
			b, e := s.features(x, r)
			each(i, k, speakers.Stretch{Bands: b, Energy: e})
		}
	})
	return len(groups)
}
