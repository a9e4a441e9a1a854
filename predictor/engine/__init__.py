"""Tables to suggestions. `predictor.Predictor` is the way in."""
