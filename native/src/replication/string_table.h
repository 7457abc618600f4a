// String interning: the lists of words that columns hold by number, and the codes that clients know
// them by.
//
// A number is given to another word once nothing uses it. A packed client can only append to its
// lists, so each word that is set gets a new code. When a list runs out of codes they are all given
// out afresh, and every view starts again with a full frame.
#pragma once

#include "core/base.h"

// [python]
enum { WORD_LISTS = 64, MAX_WORDS = 4096 };

// Gives a number in a list its word, of less than NAME_BYTES. The empty word is sent as nil. If a
// list is set once, in order, its codes equal its numbers. False for an argument out of range.
bool gar_word_set(World *w, u32 list, u32 number, const char *word);
// Frees a number that no row uses any more.
void gar_word_clear(World *w, u32 list, u32 number);

// These three are the mark phase of freeing words. `used` has MAX_WORDS bytes, and they set the
// byte of each number that some row holds.
void gar_mark_sides(const World *w, u8 *used);
void gar_mark_actions(const World *w, u8 *used);
// A spoken line counts as used for `ticks` after it was said.
void gar_mark_lines(const World *w, u8 *used, u32 ticks);
// [/python]

enum { MAX_CODES = 2 * MAX_WORDS };

typedef struct {
    Name words[MAX_WORDS];  // by number
    u16 codes[MAX_WORDS];   // by number
    u16 numbers[MAX_CODES]; // by code
} WordList;

typedef struct StringTable {
    WordList lists[WORD_LISTS];
    u32 code_counts[WORD_LISTS];
    u64 streamed; // a bit for each list that a field reads
    u32 edition;  // counts the times that codes have been given out afresh
} StringTable;

// MAX_CODES for a number that is out of range.
static inline u32 string_table_code(const WordList *list, u32 number) {
    return number < MAX_WORDS ? list->codes[number] : MAX_CODES;
}

// Empty for a code whose word has gone.
const Name *string_table_word(const WordList *list, u32 code);
