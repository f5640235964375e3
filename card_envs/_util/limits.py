"""The largest inputs that are accepted. Nothing overflows below them."""

MAX_SEATS = 6
MAX_CHIPS = 100_000_000  # a stack or a forced bet; six stacks and a raise of twice the pot still fit in 32 bits
MAX_COUNT = 1_000_000_000  # hands, games or steps in an episode
MAX_BATCH = 1_000_000
MAX_THREADS = 256
MAX_EPISODES = 10_000_000_000
MAX_KEPT_EPISODES = 20_000_000  # for `details` and `compare`, which hold every return
MAX_SIMULATIONS = 10_000_000
MAX_TEXT = 4096  # characters in a move, a list of cards, an agent spec or a typed line
MAX_RECORD_LINE = 4_000_000  # characters; a hand of poker takes about 600
MAX_REVIEWED = 2000  # deals in one review
MAX_REVIEWED_MOVES = 100_000
MAX_POLICY_BYTES = 256 * 2**20
MAX_GPU_WIDTH = 2048  # of a policy's layers; each of a GPU's threads keeps room for two of them
MAX_NODES = 20_000_000  # in the search for a best response; each takes about 700 bytes
