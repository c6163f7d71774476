"""The gene finder: generative models, self-trained on the genome, score candidates, and a semi-Markov CRF chooses."""
