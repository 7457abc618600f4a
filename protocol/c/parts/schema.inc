// ---- The schema --------------------------------------------------------------------------------

static void schema_release(Memory *memory, Schema *schema) {
    if (!schema || --schema->references) return;
    for (unsigned i = 0; i < schema->table_count; i++)
        give_back(memory, schema->tables[i].fields, schema->tables[i].count * sizeof(Field));
    give_back(memory, schema->tables, schema->table_count * sizeof(Table));
    buffer_free(memory, &schema->names);
    buffer_free(memory, &schema->list_numbers);
    buffer_free(memory, &schema->shapes);
    buffer_free(memory, &schema->shape_starts);
    give_back(memory, schema, sizeof *schema);
}

// Our index for the server's number of a word list, or `list_count` if no field uses that list.
static unsigned find_list(const Schema *schema, uint64_t number) {
    unsigned list = 0;
    while (list < schema->list_count &&
           memcmp(schema->list_numbers.bytes + list * sizeof number, &number, sizeof number) != 0)
        list++;
    return list;
}

static unsigned index_of(const char *name, const char *const *names, unsigned count) {
    unsigned index = 0;
    while (index < count && !same(name, names[index])) index++;
    return index;
}

static bool read_field(GarrisonClient *client, Schema *schema, Table *table, unsigned index,
                       GarrisonValue about) {
    static const char *const KIND_NAMES[] = {"step", "number", "angle", "tick", "seconds",
                                             "word", "words",  "text",  "flag", "optional"};
    static const char *const ROLE_NAMES[] = {"x", "y", "z", "heading", "look", "teleports", "id"};
    GarrisonValue name = garrison_get(about, "name"), kind = garrison_get(about, "kind");
    Field *field = &table->fields[index];
    if (name.type != GARRISON_TEXT || kind.type != GARRISON_TEXT)
        return fail(&client->fault, BAD_FRAME, "welcome: packed: a field needs a name and a kind");
    field->name = append_text(&client->memory, &schema->names, name.text, name.size);
    field->kind = (Byte)index_of(kind.text, KIND_NAMES, KIND_WHOLE);
    if (field->kind == KIND_TEXT && garrison_get(about, "json").integer) field->kind = KIND_JSON;

    unsigned role = index_of(name.text, ROLE_NAMES, ROLES);
    bool is_text = field->kind == KIND_TEXT || field->kind == KIND_JSON;
    if (role < ROLES && !is_text) table->roles[role] = (Byte)index;
    if (field->kind != KIND_WORD && field->kind != KIND_WORDS) return true;

    GarrisonValue list = garrison_get(about, "list");
    uint64_t number = (uint64_t)list.integer;
    field->list = (Byte)find_list(schema, number);
    if (!is_count(list) || field->list == MAX_WORD_LISTS) {
        return fail(&client->fault, BAD_FRAME,
                    "welcome: packed: %s: list: should be the number of one of up to %u lists",
                    name.text, MAX_WORD_LISTS);
    }
    if (field->list < schema->list_count) return true;
    append(&client->memory, &schema->list_numbers, &number, sizeof number);
    if (schema->list_numbers.failed) return no_memory(client);
    schema->list_count++;
    return true;
}

static bool read_table(GarrisonClient *client, Schema *schema, Table *table, GarrisonValue about) {
    GarrisonValue name = garrison_get(about, "name"), fields = garrison_get(about, "fields");
    if (fields.type != GARRISON_LIST || fields.size > MAX_FIELDS) {
        return fail(&client->fault, BAD_FRAME,
                    "welcome: packed: fields: should be a list of up to %u", MAX_FIELDS);
    }
    table->name = append_text(&client->memory, &schema->names, name.text, strlen(name.text));
    memset(table->roles, MAX_FIELDS, sizeof table->roles);
    if (!fields.size) return true;
    table->fields = (Field *)take_zeroed(&client->memory, fields.size * sizeof(Field));
    if (!table->fields) return no_memory(client);
    table->count = (unsigned)fields.size;
    unsigned index = 0;
    for (GarrisonValue field = garrison_first(fields); field.type; field = garrison_next(field)) {
        if (!read_field(client, schema, table, index++, field)) return false;
    }
    return true;
}

static bool read_schema(GarrisonClient *client, Schema *schema, GarrisonValue welcome) {
    GarrisonValue tables = garrison_get(welcome, "packed");
    schema->rate = garrison_get(welcome, "rate").number;
    if (!(schema->rate >= 1e-3 && schema->rate <= 1e6))
        return fail(&client->fault, BAD_FRAME, "welcome: rate: should be the ticks in a second");
    if (tables.type != GARRISON_LIST || !tables.size)
        return fail(&client->fault, BAD_FRAME, "welcome: packed: should be a list of tables");
    unsigned count = tables.size < MAX_TABLES ? (unsigned)tables.size : MAX_TABLES;
    schema->tables = (Table *)take_zeroed(&client->memory, count * sizeof(Table));
    if (!schema->tables) return no_memory(client);
    schema->table_count = count;
    GarrisonValue table = garrison_first(tables);
    for (unsigned i = 0; i < count; i++, table = garrison_next(table)) {
        if (!read_table(client, schema, &schema->tables[i], table)) return false;
    }
    return !schema->names.failed || no_memory(client);
}
