// The Garrison client for C and C++. Add garrison.c to your build, as C99 or as C++.
//
// It has no socket, clock or thread. In each frame of your game:
//
//   1. garrison_update says what to do with your socket.
//   2. garrison_receive takes the bytes that have arrived.
//   3. garrison_poll gives what is due: answers, actors that enter or leave, and events.
//   4. garrison_pose says where to draw each actor.
//   5. garrison_report and the requests say what your players did.
//   6. garrison_outgoing gives the bytes to send.
//
// Time     `now` is in seconds, from any one clock that never goes back.
// Text     UTF-8, ended by a NUL. The client copies all text that you give it.
// Space    A GarrisonVec or a yaw is in your engine's axes and units: see GarrisonConfig.axes. The
//          numbers in a GarrisonValue are the server's own: metres, seconds and degrees.
// Threads  Use a client on one thread at a time. Clients share nothing.
// NULL     A pointer must not be NULL, unless its description allows it.
// Growth   Later versions add functions, members at the end of a struct, and values at the end of
//          an enum. So zero a GarrisonConfig before you fill it, and pass over a notice whose kind
//          you do not know.
#ifndef GARRISON_H
#define GARRISON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- Axes and units ----------------------------------------------------------------------------

typedef struct GarrisonVec {
    double x, y, z;
} GarrisonVec;

// Each line gives the server's (x, y, z) in those axes, and the axis that faces a yaw of 0.
typedef enum GarrisonAxes {
    GARRISON_AXES_GARRISON, // (x, y, z) in metres; +x
    GARRISON_AXES_GODOT,    // (x, z, y); -Z
    GARRISON_AXES_UNITY,    // (-x, z, y); +Z
    GARRISON_AXES_UNREAL,   // (x, y, z) in centimetres; +X
    GARRISON_AXES_BLENDER   // (x, -y, z); +X
} GarrisonAxes;

// Convert a point, a velocity or a direction from the server's axes to an engine's, and back.
GarrisonVec garrison_to_engine(GarrisonAxes axes, GarrisonVec point);
GarrisonVec garrison_from_engine(GarrisonAxes axes, GarrisonVec point);

// Convert the server's heading to an engine's yaw, and back. Each gives degrees from 0 up to 360.
double garrison_to_yaw(GarrisonAxes axes, double heading);
double garrison_from_yaw(GarrisonAxes axes, double yaw);

// ---- The client --------------------------------------------------------------------------------

typedef struct GarrisonClient GarrisonClient;

// A member that is 0 or NULL takes its default.
typedef struct GarrisonConfig {
    const char *token;        // The access token, if the server needs one.
    GarrisonAxes axes;        // By default, the server's own.
    double welcome_seconds;   // How long a new connection waits for `welcome`. By default 10.
    double reconnect_seconds; // How long to keep trying to connect. By default 30; below 0, never.

    // Your allocator: give both functions, or neither for malloc and free. `allocate` aligns as
    // malloc does, and may return NULL. `release` is given the size that was asked for.
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory, size_t size);
    void *context;
    // A client keeps freed memory for 10 to 20 s, so that a steady frame allocates nothing. Set
    // this to release it at once, as a memory checker needs.
    bool release_at_once;

    const char *world; // The name of the world to join. By default, the server's first.
    bool stay;         // Set this to stay in that world when your actors are transferred.
} GarrisonConfig;

// Makes a client, or returns NULL if there is no memory. `config` may be NULL.
//
// `seed` must differ for each client, and each time that your game runs: use 64 random bits. It
// makes the idempotency keys of commands. If two clients of a world share a seed, the server takes
// one's commands for repeats of the other's.
GarrisonClient *garrison_create(uint64_t seed, const GarrisonConfig *config);

// Frees a client, and all that it has given you. `client` may be NULL.
void garrison_destroy(GarrisonClient *client);

// ---- The connection ----------------------------------------------------------------------------

typedef enum GarrisonState {
    GARRISON_CONNECT,  // Close any socket, open a new one, and call garrison_connected.
    GARRISON_GREETING, // Send and receive. The server has not yet sent `welcome`.
    GARRISON_ONLINE,   // Send and receive.
    GARRISON_WAITING,  // Close any socket. The client will soon ask for another.
    GARRISON_CLOSED    // Close any socket. The client has given up, and an error says why.
} GarrisonState;

// Moves the drawn tick on to `now`, checks the time limits, and says what to do with your socket.
GarrisonState garrison_update(GarrisonClient *client, double now);

// Tells the client of a new TCP connection, which may still be opening. It sends `hello`. If the
// world is the same as before, it then owns its actors again, subscribes from the last event that
// it saw, and resends each request that had no answer. This also starts a closed client again.
// If a followed actor has gone, you get the error `not_found`, and the client follows nobody.
void garrison_connected(GarrisonClient *client, double now);

// Tells the client that the connection has ended, or could not be opened.
void garrison_disconnected(GarrisonClient *client, double now);

// Gives the client bytes from the connection: any part of any number of messages. It keeps no
// pointer to them. Returns false if the client has dropped the connection, or has none.
bool garrison_receive(GarrisonClient *client, const void *bytes, size_t size, double now);

// Returns the bytes that wait to be sent, and sets `size`, which is 0 if there are none. They are
// valid until the next call that is given this client.
const void *garrison_outgoing(GarrisonClient *client, size_t *size);

// Tells the client how many of those bytes your socket took.
void garrison_sent(GarrisonClient *client, size_t size);

// ---- Values ------------------------------------------------------------------------------------

typedef enum GarrisonType {
    GARRISON_NONE, // There is no such key or field, or no more items. This is 0.
    GARRISON_NIL,
    GARRISON_BOOL,
    GARRISON_NUMBER,
    GARRISON_TEXT,
    GARRISON_BYTES,
    GARRISON_LIST,
    GARRISON_MAP
} GarrisonType;

// A view of a result, an event, a field, or a part of one. It lasts as long as its source does.
// Every member is safe to read for every type: one that does not apply is 0 or "".
typedef struct GarrisonValue {
    GarrisonType type;
    double number;    // A number, or 1 for true.
    int64_t integer;  // The same with no fraction. It is exact for an id, a tick or a count.
    const char *text; // Text, or bytes. Never NULL.
    size_t size;      // The length of text or bytes, or how many items a list or a map has.
    const char *key;  // The key, for an item of a map. Never NULL.
    struct {
        const unsigned char *at, *end;
        const void *words;
        uint64_t bits;
        unsigned list;
        bool keyed;
    } internal; // Not for you to use.
} GarrisonValue;

// The item of a map that has this key.
GarrisonValue garrison_get(GarrisonValue map, const char *key);

// Walk a list or a map:
//     for (GarrisonValue item = garrison_first(list); item.type; item = garrison_next(item))
GarrisonValue garrison_first(GarrisonValue container);
GarrisonValue garrison_next(GarrisonValue item);

// Reads [x, y] or [x, y, z] as a point in your engine's axes. What the list lacks counts as 0.
GarrisonVec garrison_point(const GarrisonClient *client, GarrisonValue list);

// ---- The mirror --------------------------------------------------------------------------------

// An actor, or a thing such as a door or a projectile.
//
// An actor keeps its address until you have polled its GARRISON_LEFT, and then poll again. So you
// may keep the pointer. A thing is valid until the next garrison_receive: keep its id.
typedef struct GarrisonRecord GarrisonRecord;

typedef struct GarrisonPose {
    GarrisonVec position; // Of an actor's feet.
    double yaw;           // The way that its body faces, in degrees from 0 up to 360.
    double look;          // The way that it looks and aims, also as a yaw.
} GarrisonPose;

// Walk the actors or the things of the latest frame. Each returns NULL at the end.
GarrisonRecord *garrison_first_actor(const GarrisonClient *client);
GarrisonRecord *garrison_first_thing(const GarrisonClient *client);
GarrisonRecord *garrison_next_record(const GarrisonRecord *record);

// Find by id, or return NULL. An actor is found until you poll its GARRISON_LEFT, so you can look
// up the actors of an event.
GarrisonRecord *garrison_find_actor(const GarrisonClient *client, int64_t id);
GarrisonRecord *garrison_find_thing(const GarrisonClient *client, int64_t id);

// The record's id, which is above 0. Things' ids are separate from actors' ids.
int64_t garrison_id(const GarrisonRecord *record);

// The latest value of any streamed field, such as "health", "action" or "data". It is ahead of the
// pose. It is valid while the record is, and until the next garrison_receive.
GarrisonValue garrison_field(const GarrisonRecord *record, const char *name);

// Where to draw the record: its pose at the drawn tick. A teleport is not blended.
GarrisonPose garrison_pose(const GarrisonClient *client, const GarrisonRecord *record);

// Keep a pointer of your own on a record, such as your game's object. It starts as NULL.
void garrison_set_user_data(GarrisonRecord *record, void *data);
void *garrison_user_data(const GarrisonRecord *record);

// The tick of the latest frame.
int64_t garrison_tick(const GarrisonClient *client);

// The tick that poses show. It has a fraction, and runs about 1.5 frames behind the latest. Start
// an animation when it reaches the actor's "action_tick".
double garrison_drawn_tick(const GarrisonClient *client);

// ---- What is due -------------------------------------------------------------------------------

// The number of a request, by which you know its answer. The first is 1, and 0 means none.
typedef int64_t GarrisonRequest;

typedef enum GarrisonNoticeKind {
    // These come at once.
    GARRISON_WELCOME, // A connection is ready. `value` is the welcome. See `new_world`.
    GARRISON_RESULT,  // `request` has succeeded, and `value` is its result.
    GARRISON_ERROR,   // `request` has failed. If that is 0, the error belongs to no request.
    GARRISON_MISSED,  // The server no longer has some events. `value` is how many.
    // These come when the drawn tick reaches them.
    GARRISON_ENTERED, // `actor` has come into view.
    GARRISON_EVENT,   // `value` is the event: a map with "kind", "tick", "actor" and more.
    GARRISON_LEFT,    // `actor` is no longer in view.
    // The connection has followed its actors to another world. This comes at once: after all the
    // old world's actors have left, and before any of the new world's enters. `value` is the new
    // welcome, with "world_name", and with the old name under "from" in the map "moved". The client
    // still owns and follows the same actors: see garrison_moved_id.
    GARRISON_MOVED
} GarrisonNoticeKind;

typedef struct GarrisonNotice {
    GarrisonNoticeKind kind;
    GarrisonRequest request;
    GarrisonRecord *actor;
    // For a refused report, this is the server's error. If the actor is known, it has its id in
    // "actor", and in "at" where the server has it: see garrison_point.
    GarrisonValue value;
    // For an error, a code to compare and a message to show; otherwise "". The code is the
    // server's, or one of these:
    //   bad_frame, too_large  The server's bytes cannot be read. The client connects again.
    //   disconnected          The server cannot be reached, or a request's outcome is not known.
    //   invalid               The request was not well formed, and was not sent.
    //   out_of_memory         The request was not sent, or the client connects again.
    const char *code, *message;
    // True in the first welcome, and whenever the server has another world. Spawn your players and
    // subscribe then. The old world's actors leave, and the requests that waited for it fail.
    bool new_world;
} GarrisonNotice;

// Takes the next notice that is due, or returns false. Call it until it does, in every frame: what
// you do not take stays in memory. A notice's value and texts are valid until the next poll.
bool garrison_poll(GarrisonClient *client, GarrisonNotice *notice);

// Takes the `value` of a GARRISON_MOVED. Returns an actor's new id, or 0 if it did not come along.
int64_t garrison_moved_id(GarrisonValue welcome, int64_t old_id);

// ---- Common requests ---------------------------------------------------------------------------
//
// No request waits. Each returns its number, and later gets exactly one GARRISON_RESULT or
// GARRISON_ERROR. A request that is made with no connection is sent once there is one. A command is
// applied only once, even if it is resent.
//
// If a request cannot be made, its number is 0, and an error says why.

// Adds an actor. The result has its "id". `name` may be NULL. This client owns the actor: the
// server removes it once the client has been gone for `grace` seconds. Below 0, it has no owner.
GarrisonRequest garrison_spawn(GarrisonClient *client, const char *type, const char *side,
                               const char *name, GarrisonVec at, double yaw, double grace);

// Says where a player's feet are, which way it faces, and its velocity in your units a second.
GarrisonRequest garrison_place(GarrisonClient *client, int64_t actor, GarrisonVec at, double yaw,
                               GarrisonVec velocity);

// Says the same as garrison_place at far less cost to the server, so call it in every frame. It is
// not a request: it has no answer, is never resent, and is dropped unless the client is online. Of
// each actor only the latest is sent, and before any later request. If the server refuses one, you
// get a GARRISON_ERROR of no request. It is also dropped while a GARRISON_MOVED waits to be polled.
void garrison_report(GarrisonClient *client, int64_t actor, GarrisonVec at, double yaw,
                     GarrisonVec velocity);

// Gives a player's new token, before the old one expires. The result has when it "expires", in
// seconds since 1970. Later connections use this token, unless the server has refused it. If the
// old one has expired, you get the error `unauthorized`, and the client closes. A closed client
// fails this request, but keeps the token for garrison_connected.
GarrisonRequest garrison_renew(GarrisonClient *client, const char *token);

// Hurts `target`. `by` is the attacker, or 0. The result has the "health" that is left.
GarrisonRequest garrison_damage(GarrisonClient *client, int64_t target, double amount, int64_t by);

// Starts frames, in place of any earlier subscription. The view is `radius`, in your units, around
// the actor `follow`; or the whole world if `follow` is 0. `rate` is frames a second, or 0 for
// every tick. The result is nil, and comes once the first frame is in the mirror.
GarrisonRequest garrison_subscribe(GarrisonClient *client, int64_t follow, double radius,
                                   double rate);

// ---- Any request -------------------------------------------------------------------------------
//
//     garrison_begin_command(client, "move");
//     garrison_put_text(client, "actor", "sentry");
//     garrison_put_point(client, "to", gate);
//     GarrisonRequest request = garrison_send(client);
//
// A client writes one request at a time: to begin one, or to make a common request, discards any
// that was not sent. A mistake, such as a list with no end, is reported by garrison_send.

void garrison_begin_command(GarrisonClient *client, const char *name);
void garrison_begin_query(GarrisonClient *client, const char *what);
// Any other message, such as "batch", "own", "subscribe", "step" or "save". The client adds "ref",
// the idempotency "key" if you give none, and a subscription's "encoding". A "report" is sent as
// garrison_report's are, so its number is 0.
void garrison_begin_request(GarrisonClient *client, const char *op);

// Add a value under `key`. In a list, `key` must be NULL. Text that is NULL is sent as nil.
void garrison_put_bool(GarrisonClient *client, const char *key, bool value);
void garrison_put_integer(GarrisonClient *client, const char *key, int64_t value);
void garrison_put_number(GarrisonClient *client, const char *key, double value);
void garrison_put_text(GarrisonClient *client, const char *key, const char *text);
void garrison_put_nil(GarrisonClient *client, const char *key);
// Converts a point from your engine's axes, and adds it as [x, y, z].
void garrison_put_point(GarrisonClient *client, const char *key, GarrisonVec point);

// Add a list or a map, which takes the values that follow until garrison_end. A request may be 16
// deep, counting itself.
void garrison_begin_list(GarrisonClient *client, const char *key);
void garrison_begin_map(GarrisonClient *client, const char *key);
void garrison_end(GarrisonClient *client);

GarrisonRequest garrison_send(GarrisonClient *client);

#ifdef __cplusplus
}
#endif

#endif
