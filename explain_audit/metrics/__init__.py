"""The metrics: one module per dimension, and a catalogue that describes them."""
