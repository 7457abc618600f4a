// ---- Words -------------------------------------------------------------------------------------

static size_t lists_size(const Schema *schema) {
    return (schema->list_count ? schema->list_count : 1) * sizeof(Buffer);
}

static void words_release(Memory *memory, Words *words) {
    if (!words || --words->references) return;
    for (unsigned i = 0; words->lists && i < words->schema->list_count; i++)
        buffer_free(memory, &words->lists[i]);
    give_back(memory, words->lists, lists_size(words->schema));
    buffer_free(memory, &words->texts);
    schema_release(memory, words->schema);
    give_back(memory, words, sizeof *words);
}

// Forgets the words and the rows, as a full frame and the end of a connection do.
static void forget_encoding(GarrisonClient *client) {
    words_release(&client->memory, client->words);
    client->words = NULL;
    map_free(&client->memory, &client->rows);
}

static bool start_words(GarrisonClient *client) {
    Words *words = (Words *)take_zeroed(&client->memory, sizeof *words);
    if (!words) return no_memory(client);
    client->words = words;
    words->references = 1;
    words->schema = client->schema;
    client->schema->references++;
    words->lists = (Buffer *)take_zeroed(&client->memory, lists_size(client->schema));
    return words->lists || no_memory(client);
}

static bool read_new_words(GarrisonClient *client, Reader *in) {
    Words *words = client->words;
    for (uint64_t count = read_varint(in); count; count = read_varint(in)) {
        unsigned list = find_list(words->schema, read_varint(in));
        for (; count && !in->failed; count--) {
            Reader text = read_text(in);
            if (bytes_left(&text) > MAX_WORD_BYTES) reader_fail(in);
            if (in->failed || list == words->schema->list_count) continue;
            uint32_t start =
                append_text(&client->memory, &words->texts, text.at, bytes_left(&text));
            if (words->texts.failed) return no_memory(client);
            append(&client->memory, &words->lists[list], &start, sizeof start);
            if (words->lists[list].failed) return no_memory(client);
        }
    }
    return !in->failed ||
           fail(&client->fault, BAD_FRAME, "frame: %s: a word is cut short, too long or not UTF-8",
                encoding_name(client->is_compact));
}
