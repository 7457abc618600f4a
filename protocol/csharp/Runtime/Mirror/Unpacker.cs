// Decodes the packed or compact frames of one connection into records.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Garrison
{
    internal sealed partial class Unpacker
    {
        private const int LeftPart = 0, EnteredPart = 1, Parts = 3;
        private static readonly Value NoData = new Dictionary<string, Value>();

        private readonly Dictionary<long, WordList> lists = new();
        private readonly Table[] tables;
        private readonly DrawClock clock;
        private readonly double rate;
        private long tick;

        public Unpacker(Value welcome, DrawClock clock)
        {
            (this.clock, rate) = (clock, welcome["rate"].Number);
            if (!(rate > 0 && double.IsFinite(rate)))
            {
                throw GarrisonException.BadFrame("welcome.rate should be a number above 0");
            }
            tables = welcome["packed"].Items.Select((table, index) => new Table(table, index == 0, List)).ToArray();
            if (tables.Length == 0)
            {
                throw GarrisonException.BadFrame("welcome.packed should be a list of tables");
            }
        }

        // The records of the latest frame. Those that entered are new objects.
        public List<Replica> Left { get; } = new();

        public List<Replica> Entered { get; } = new();

        public List<Replica> Changed { get; } = new();

        public void Unpack(ReadOnlySpan<byte> packed, bool compact, long frameTick, bool full)
        {
            tick = frameTick;
            Left.Clear();
            Entered.Clear();
            Changed.Clear();
            if (full)
            {
                Forget();
            }
            var reader = new PackedReader(packed);
            for (int count = reader.Small(); count > 0; count = reader.Small())
            {
                lists.TryGetValue(reader.Varint(), out var list);
                for (; count > 0; count--)
                {
                    string? word = reader.Text();
                    list?.Add(word);
                }
            }
            while (!reader.AtEnd)
            {
                int section = reader.Small(), count = reader.Small();
                var records = new PackedReader(reader.Take(reader.Small()));
                if (section / Parts >= tables.Length)
                {
                    continue;
                }
                if (compact)
                {
                    ReadCompact(ref records, tables[section / Parts], section % Parts, count);
                }
                else
                {
                    ReadSection(ref records, tables[section / Parts], section % Parts, count);
                }
            }
        }

        private void Forget()
        {
            foreach (var list in lists.Values)
            {
                list.Clear();
            }
            foreach (var table in tables)
            {
                table.Rows.Clear();
            }
        }

        private WordList List(long number) =>
            lists.TryGetValue(number, out var list) ? list : lists[number] = new WordList();

        private void ReadSection(ref PackedReader reader, Table table, int part, int count)
        {
            for (int row = 0; count > 0; count--)
            {
                row = unchecked(row + reader.Small());
                ReadRecord(ref reader, table, part, row, null);
            }
        }

        // `implied` has the values that a record enters with, before its own are read.
        private void ReadRecord(ref PackedReader reader, Table table, int part, int row, Value[]? implied)
        {
            if (part == EnteredPart)
            {
                var fresh = table.Rows[row] = table.Create();
                fresh.Attach(table, row, clock);
                implied?.CopyTo(fresh.Values, 0);
                ReadFields(reader.Mask(), 0, ref reader, table, fresh.Values);
                fresh.Identify();
                Entered.Add(fresh);
                return;
            }
            var record = Known(table, row);
            if (part == LeftPart)
            {
                table.Rows.Remove(row);
                Left.Add(record);
                return;
            }
            ReadFields(reader.Mask(), 0, ref reader, table, record.Values);
            Changed.Add(record);
        }

        private static Replica Known(Table table, int row) => table.Rows.TryGetValue(row, out var record)
            ? record
            : throw GarrisonException.BadFrame($"packed: row {row} has not entered");

        // Bit 0 of the mask is the field `first`.
        private void ReadFields(ReadOnlySpan<byte> mask, int first, ref PackedReader reader, Table table, Value[] values)
        {
            var fields = table.Fields;
            for (int group = 0; group < mask.Length; group++)
            {
                for (int bits = mask[group] & 127, index = first + 7 * group; bits != 0; bits >>= 1, index++)
                {
                    if ((bits & 1) == 0)
                    {
                        continue;
                    }
                    if (index >= fields.Length)
                    {
                        throw GarrisonException.BadFrame("packed: a record has a field that its table lacks");
                    }
                    ref var field = ref fields[index];
                    ref Value value = ref values[field.Slot];
                    value = field.Kind switch
                    {
                        FieldKind.Step => (Math.Round(value.Number * 100) + reader.Signed()) / 100,
                        FieldKind.Number => reader.Signed() / 100.0,
                        FieldKind.Angle => reader.Byte() * (360.0 / 256),
                        _ => ReadValue(ref reader, field.Kind, field.Words),
                    };
                }
            }
        }

        private Value ReadValue(ref PackedReader reader, FieldKind kind, WordList words)
        {
            switch (kind)
            {
                case FieldKind.Tick:
                    return unchecked(tick - reader.Signed());
                case FieldKind.Seconds:
                    return Math.Round(reader.Varint() / rate, 3);
                case FieldKind.Word:
                    return words.Word(reader.Small());
                case FieldKind.Words:
                    return words.Set(reader.Varint());
                case FieldKind.Text:
                    return reader.Text();
                case FieldKind.Json:
                    return reader.Text() is string json ? JsonReader.Read(json) : NoData;
                case FieldKind.Flag:
                    return reader.Varint() != 0;
                default:
                    long whole = reader.Varint();
                    return whole == 0 && kind == FieldKind.Optional ? Value.Nil : whole;
            }
        }
    }
}
