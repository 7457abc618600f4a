// The tables seen as named columns: for Python's views, for snapshots and for the stream.
#pragma once

#include "core/base.h"

// [python]
typedef struct {
    const char *array, *name;
    char format; // a code of Python's struct module, or V for two doubles, or S for a name
    u8 table;
    u32 size, stride, each; // `each` is the rows for each of the table's
    u64 bound;
    size_t array_offset, offset;
} Column;

// NULL past the last.
const Column *gar_column(u32 index);
// The column's first value.
char *gar_column_data(World *w, const Column *column);
u32 gar_table_used(const World *w, u8 table);
u32 gar_table_capacity(const World *w, u8 table);

// Copies the used values out, packed.
void gar_column_read(World *w, const Column *column, char *out);

// To restore: size each table of a new world, write each column, and call gar_restore_finish.
bool gar_table_resize(World *w, u8 table, u32 used);
// False if the size is wrong, or a value is out of bounds or not a number.
bool gar_column_write(World *w, const Column *column, const char *values, size_t bytes);
// [/python]
