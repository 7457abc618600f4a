// ---- Limits and types ---------------------------------------------------------------------------

#define PROTOCOL_VERSION 1
#define PREFIX_BYTES 4u
#define MAX_MESSAGE_BYTES (256u << 20)
#define MAX_DEPTH 128 // of what the server sends; it bounds the stack
#define MAX_REQUEST_DEPTH 16
#define MAX_REPORT_ROWS 1024u // well within what a server takes in one message
#define MAX_TABLES 256u
#define MAX_FIELDS 128u
#define MAX_WORD_LISTS 128u
#define MAX_WORD_BYTES 1024u     // a word is sent once but read often, so a long one is costly
#define MAX_SHAPE_NAME_BYTES 64u // likewise: each event gets a copy
#define MAX_ROW UINT32_MAX
#define MAX_EXACT (INT64_C(1) << 53) // a double holds every integer up to this

#define SMALLEST_BLOCK 32u
#define BLOCK_SIZES 18u // powers of two, so the largest that is kept is 4 MiB
#define TRIM_SECONDS 10.0
#define USUAL_EVENT_BYTES 256u

#define WELCOME_SECONDS 10.0
#define RECONNECT_SECONDS 30.0
#define FIRST_RETRY_SECONDS 0.1
#define LAST_RETRY_SECONDS 3.0

#define TELEPORT_SPEED 80.0 // metres a second
#define FRAMES_BEHIND 1.5
#define CUT_SECONDS 2.0
#define KEPT_FRAMES 3u
#ifndef GARRISON_KEEPS_POSES
#define GARRISON_KEEPS_POSES 1 // the load test, which draws nothing, makes this 0
#endif

typedef unsigned char Byte;

// The freed blocks of one size. Each begins with the address of the next.
typedef struct {
    void *first;
    size_t count, unused; // `unused` have not been needed since the last trim
} FreeList;

typedef struct {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory, size_t size);
    void *context;
    bool release_at_once;
    FreeList free_lists[BLOCK_SIZES];
} Memory;

// After a write has failed, later ones do nothing, so a writer checks `failed` once at its end.
typedef struct {
    Byte *bytes;
    size_t size, capacity;
    bool failed;
} Buffer;

// The same goes for reads, which give 0 once `failed` is set.
typedef struct {
    const Byte *at, *end;
    bool failed;
} Reader;

typedef struct {
    uint64_t key;
    GarrisonRecord *record;
} Slot;

typedef struct {
    Slot *slots;
    size_t count, capacity;
    uint64_t salt; // so that no stream can be made to collide
} HashMap;

// In the order of KIND_NAMES. A kind that this version does not know is read as KIND_WHOLE.
typedef enum {
    KIND_STEP,
    KIND_NUMBER,
    KIND_ANGLE,
    KIND_TICK,
    KIND_SECONDS,
    KIND_WORD,
    KIND_WORDS,
    KIND_TEXT,
    KIND_FLAG,
    KIND_OPTIONAL,
    KIND_WHOLE,
    KIND_JSON
} FieldKind;

// The fields that the client itself reads, in the order of ROLE_NAMES.
enum { ROLE_X, ROLE_Y, ROLE_Z, ROLE_HEADING, ROLE_LOOK, ROLE_TELEPORTS, ROLE_ID, ROLES };

typedef struct {
    uint32_t name; // an offset into Schema.names
    Byte kind, list;
} Field;

typedef struct {
    Field *fields;
    unsigned count;
    uint32_t name;
    Byte roles[ROLES]; // each one's field, or MAX_FIELDS
} Table;

// A set of a table's fields.
typedef struct {
    Byte indexes[MAX_FIELDS]; // rising
    unsigned count;
} Mask;

// What one welcome says of frames. A record may outlive its connection, so this is counted.
typedef struct {
    size_t references;
    double rate;
    Table *tables;
    unsigned table_count, list_count;
    Buffer names;
    Buffer list_numbers; // the server's uint64_t for each word list that a field uses
    bool has_shapes;     // and so the server can send `compact`
    Buffer shapes;       // see shapes.inc
    Buffer shape_starts; // a uint32_t offset into `shapes` for each
} Schema;

// The word lists since one full frame. An actor that has left keeps the words that it had.
typedef struct {
    size_t references;
    Schema *schema;
    Buffer texts;
    Buffer *lists; // each has a uint32_t offset into `texts` for each word
} Words;

// A field's kind says which member is in use.
typedef union {
    uint64_t bits;
    Byte *tape; // of KIND_TEXT and KIND_JSON; NULL if it is empty
} Cell;

typedef struct {
    Words *words;
    const Table *table;
    Cell *cells;
    unsigned cell_count;
    uint64_t present[MAX_FIELDS / 64];
} Fields;

typedef struct {
    double x, y, z, teleports;
    float heading, look;
} Sample;

struct GarrisonRecord {
    Fields fields;
    int8_t move[2]; // the last, in hundredths, from which `compact` predicts the next
    // Newest first, as of `sampled_in`. A frame that does not change the record does not touch it.
    Sample samples[KEPT_FRAMES];
    uint64_t sampled_in, entered_in;
    bool is_leaving;
    int64_t id;
    GarrisonRecord *previous, *next;
    void *user_data;
};

typedef struct {
    GarrisonRecord *first, *last;
} RecordList;

typedef struct {
    RecordList present;
    RecordList leaving; // only while a frame is applied: they stay if it has them enter again
    HashMap by_id;
} RecordSet;

// A notice that waits to be polled. A request becomes its own answer, so failing it needs no
// memory.
typedef struct Notice {
    struct Notice *next;
    GarrisonNoticeKind kind;
    bool new_world, was_sent;
    GarrisonRequest request;
    int64_t owned_id;
    GarrisonRecord *actor; // a GARRISON_LEFT frees it
    double due_tick;
    uint64_t frame;
    const char *code, *message;
    Buffer tape;
    const Byte *value; // within `tape`
} Notice;

typedef struct {
    Notice *first, *last;
} Queue;

typedef struct {
    double ticks[KEPT_FRAMES]; // newest first
    double start, arrived, interval, drawn;
    uint64_t frame, cut_in; // frames are counted, except one that repeats a tick
    bool running;           // false before a world's first frame
} Timeline;

typedef struct {
    size_t start;
    uint32_t count;
} OpenContainer;

// The request that is being written.
typedef struct {
    Buffer tape;
    OpenContainer open[MAX_REQUEST_DEPTH];
    unsigned depth, base; // `base` containers were opened by the client, and not by the game
} Draft;

// A row of a report, in the server's axes.
typedef struct {
    int64_t actor;
    double numbers[6]; // x, y, z, heading, and the velocity's x and y
} Place;

// The first thing that went wrong in a message or a draft. `code` is NULL if nothing has.
typedef struct {
    const char *code;
    char message[160];
} Fault;

struct GarrisonClient {
    Memory memory;
    GarrisonAxes axes;
    uint64_t seed, random;
    Buffer token, world, world_name; // `world` is the id
    bool stays;
    size_t unpolled_moves;

    GarrisonState state;
    double now, welcome_seconds, reconnect_seconds;
    double deadline; // of GARRISON_GREETING or GARRISON_WAITING
    double retry_seconds, give_up_at, trim_at;
    bool recovering; // `give_up_at` is set
    Buffer input, output;
    size_t output_sent;
    bool output_offered;   // the game has seen `output`, and its socket has not yet taken it all
    Buffer places;         // each Place that waits to be reported
    HashMap place_numbers; // by actor: a number from 1, in place of a record
    Fault fault;

    Draft draft;
    Fault draft_fault;
    GarrisonRequest last_request, last_resent;
    GarrisonRequest last_before_move; // those up to this were meant for another world
    Queue unanswered;
    Queue owned; // each has the request that took ownership, and so its terms
    Buffer subscription;
    // An actor that it followed has gone; and this connection has no subscription yet.
    bool follows_nobody, lacks_view;
    int64_t seq;

    Schema *schema;
    bool is_compact; // of the frame that is being read
    Words *words;    // NULL until a connection's first frame
    HashMap rows;    // by table and row
    RecordSet actors, things;
    HashMap shown;      // the actors that the game has seen enter, and not yet leave
    size_t actor_count; // with those that have left, until they are freed
    Timeline timeline;

    Queue immediate, timed;
    Notice *polled;
    bool lost_a_notice; // for lack of memory
};
