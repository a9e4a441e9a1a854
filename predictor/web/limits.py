"""What one visitor may ask of the server. docs/deployment.md lists these for hosts."""

TEXT_CHARS = 100_000  # the text of one request for suggestions
PASSAGE_CHARS = 20_000  # a passage to score on the Model page
NEURAL_PASSAGE_CHARS = 5_000  # the same, with the neural method
PHRASE_CHARS = 200  # the root of the phrase tree on the Explore page
UPLOAD_BYTES = 5_000_000  # one file, one paste or one imported list of words
MESSAGE_BYTES = 12_000_000  # one message; above two uploads, below uvicorn's own 16 MB
LEARNED_CHARS = 25_000_000  # over all connected visitors: about 150 MB
ALWAYS_LEARNED_CHARS = 50_000  # what each visitor may hold even when that is used up
API_BODY_BYTES = 1_000_000
NEURAL_SEATS = 42  # visitors on the neural layer at once; the engine keeps a few more caches
SUGGESTIONS = 50  # in one reply of the JSON route

# A key held down repeats 30 times a second, and each repeat may cost two messages.
MESSAGES_PER_SECOND = 100
MESSAGE_BURST = 500
BYTES_PER_MESSAGE = 40_000  # a larger message counts as several
REQUESTS_IN_FLIGHT = 32
TOO_FAST = "Too many messages at once. Wait a moment and try again."
