"""Sizes past which input is refused before any memory is allocated for it."""

MAX_FILE_BYTES = 2**31
MAX_ARCHIVE_ENTRIES = 2**22  # in one archive's tables or list of names
MAX_UNPACKED_GROWTH = 2**28  # the bytes that a file in an archive may gain by being unpacked
MAX_TEXTURE_SIDE = 16384
MAX_STAGES = 4
MAX_SHADER_TEXTURES = 16  # all that OpenGL 3.3 promises a fragment shader
MAX_SHADER_BUFFERS = 8
MAX_LIGHTS = 4
MAX_BONES = 256
MAX_FRAMES = 10_000
MAX_ANIMATION_PIXELS = 2**29  # of all frames together; Pillow holds them all in memory
MAX_MODEL_RECORDS = 2**16  # in one of a model's tables, whose indexes are 16 bits
MAX_MODEL_BONES = 4096
MAX_MODEL_BATCHES = 4096
MAX_MODEL_EMITTERS = 1024  # and as many ribbons
MAX_LIVE_PARTICLES = 2**17  # of one emitter; a higher rate is lowered to fit
MAX_MODEL_PARTICLES = 2**20  # born in one loop of all of a model's emitters together; likewise
MAX_PARTICLE_SECONDS = 600  # the life of a particle or of a ribbon's edge; a longer one is cut
MAX_MODEL_INDICES = 2**24  # of all batches together; they can overlap in the file
MAX_MODEL_KEYS = 2**22  # of one kind of track in one sequence; likewise
MAX_BUILDING_GROUPS = 512
MAX_BUILDING_RECORDS = 2**16  # in one of a building's tables, whose indexes are 16 bits
MAX_BUILDING_DOODADS = 2**17
MAX_BUILDING_INDICES = 2**25  # of all batches together; they can overlap in the file
MAX_TILE_TEXTURES = 1024  # 256 chunks of 4 layers can use no more
MAX_LIQUID_LAYERS = 2**14  # in one tile; a layer covers some cells of one chunk
