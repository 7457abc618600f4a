#include "replication/string_table.h"

#include <string.h>

#include "core/group_table.h"
#include "core/world.h"

static const Name NO_WORD;

static void give_code(StringTable *string_table, u32 list, u32 number) {
    u32 code = string_table->code_counts[list]++;
    string_table->lists[list].codes[number] = (u16)code;
    string_table->lists[list].numbers[code] = (u16)number;
}

static void reassign_codes(StringTable *string_table, u32 list) {
    string_table->code_counts[list] = 0;
    memset(string_table->lists[list].codes, 0, sizeof string_table->lists[list].codes);
    for (u32 number = 0; number < MAX_WORDS; number++) {
        if (!number || string_table->lists[list].words[number].text[0])
            give_code(string_table, list, number);
    }
    string_table->edition += (u32)(string_table->streamed >> list & 1);
}

bool gar_word_set(World *w, u32 list, u32 number, const char *word) {
    StringTable *string_table = w->string_table;
    if (list >= WORD_LISTS || number >= MAX_WORDS || strlen(word) >= NAME_BYTES) return false;
    if (string_table->code_counts[list] == MAX_CODES) reassign_codes(string_table, list);
    strncpy(string_table->lists[list].words[number].text, word, NAME_BYTES - 1);
    give_code(string_table, list, number);
    return true;
}

void gar_word_clear(World *w, u32 list, u32 number) {
    if (list < WORD_LISTS && number < MAX_WORDS)
        w->string_table->lists[list].words[number] = NO_WORD;
}

const Name *string_table_word(const WordList *list, u32 code) {
    if (code >= MAX_CODES || list->codes[list->numbers[code]] != code) return &NO_WORD;
    return &list->words[list->numbers[code]];
}

static void mark(u8 *used, u32 number) {
    if (number < MAX_WORDS) used[number] = true;
}

void gar_mark_sides(const World *w, u8 *used) {
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (w->identities[slot].handle) mark(used, w->identities[slot].side);
    }
    for (u32 row = 0; row < w->used[TABLE_PROJECTILES]; row++) {
        if (w->projectiles[row].handle) mark(used, w->projectiles[row].side);
    }
    for (u32 row = 0; row < w->used[TABLE_SOUNDS]; row++) mark(used, w->sounds[row].side);
    FOR_GROUPS(group, w) mark(used, group->side);
}

void gar_mark_actions(const World *w, u8 *used) {
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (!w->identities[slot].handle) continue;
        mark(used, w->acts[slot].action);
        mark(used, w->labels[slot].next_action);
    }
}

void gar_mark_lines(const World *w, u8 *used, u32 ticks) {
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        const History *history = &w->histories[slot];
        if (w->identities[slot].handle && w->clock.tick + 1 - history->said_at < ticks)
            mark(used, history->said);
    }
}
