// The tables seen as named columns: for Python's views, for snapshots and for the stream.
#pragma once

#include "core/base.h"

// [python]
typedef struct {
    const char *array, *name;
    char format; // a code of Python's struct module, or V for two doubles, or S for a name
    u8 table;
    u32 size, stride, each; // `each` is the values for one row of the table
    // Whether the array is in planes: every row's first value, for the table's whole capacity, then
    // every row's second, and so on. A plane that no row uses takes no memory.
    bool in_planes;
    u64 bound;
    size_t array_offset, offset;
} Column;

// The description of a column, from index 0. NULL past the last.
const Column *gar_column(u32 index);
// The address of the column's first value. The next is `stride` bytes on.
char *gar_column_data(World *w, const Column *column);
// One more than the highest row of a Table that has ever been used.
u32 gar_table_used(const World *w, u8 table);
// The most rows that a Table can have.
u32 gar_table_capacity(const World *w, u8 table);

// Copies the used values to `out` with no gaps. That takes used * each * size bytes.
void gar_column_read(World *w, const Column *column, char *out);

// Sets how many rows are used; false if they do not fit. To restore a snapshot, resize each table
// of a new world, write each column, and call gar_restore_finish.
bool gar_table_resize(World *w, u8 table, u32 used);
// The inverse of gar_column_read. False if `bytes` is wrong, or a value is out of bounds or not a
// number.
bool gar_column_write(World *w, const Column *column, const char *values, size_t bytes);
// [/python]
