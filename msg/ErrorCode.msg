# The values of `error_code` in every reply. `error_msg` names the cause and what to do.

uint16 NONE=0
uint16 NOT_FOUND=1        # The scene has no such element or part.
uint16 AMBIGUOUS=2        # Several fit. The segments are candidates: do not act on them.
uint16 INVALID_REQUEST=3
uint16 NO_DATA=4          # The scene is empty.
uint16 NOT_READY=5        # The node is not active.
uint16 BUSY=6             # The queue is full.
uint16 TIMEOUT=7
uint16 CANCELLED=8
uint16 TF_ERROR=9         # `target_frame` cannot be reached.
uint16 MODEL_ERROR=10     # A model could not be loaded, failed or ran out of memory.
uint16 FILE_ERROR=11      # A scene file could not be read or written.
uint16 INTERNAL_ERROR=12  # A bug. The node's log has the traceback.
uint16 STALE=13           # The answer was last seen more than `max_age` ago.
