// Decodes the events of compact frames into the msgpack maps that other frames have.
#nullable enable
using System;
using System.Linq;

namespace Garrison
{
    internal sealed class EventUnpacker
    {
        // A few bytes can stand for a large map, so what they become has the limit of a message.
        private const int MostBytes = 256 << 20;

        private readonly (string? Kind, (string Name, string? Kind, double Scale)[] Fields)[] shapes;
        private readonly MsgpackWriter writer = new();

        public EventUnpacker(Value welcome) => shapes = welcome["shapes"].Items
            .Select(shape => (shape["kind"].Text, shape["fields"].Items
                .Select(field => (field["name"].Text ?? "", field["kind"].Text, field["scale"].Number))
                .ToArray()))
            .ToArray();

        // Gives the maps, one after another. They are valid until the next call.
        public ReadOnlySpan<byte> Unpack(ReadOnlySpan<byte> bytes, long tick)
        {
            writer.Clear();
            var reader = new PackedReader(bytes);
            for (long seq = 0; !reader.AtEnd; CheckSize())
            {
                int head = reader.Small(), shape = head >> 1;
                tick = unchecked(tick + ((head & 1) == 0 ? 0 : reader.Signed()));
                seq = unchecked(seq + reader.Varint());
                if (shape > shapes.Length)
                {
                    throw GarrisonException.BadFrame("compact: an event has a shape that the welcome lacks");
                }
                if (shape == 0)
                {
                    CopyMap(reader.Take(reader.Small()), tick, seq);
                    continue;
                }
                var (kind, fields) = shapes[shape - 1];
                Begin(1 + fields.Length, tick, seq);
                writer.Key("kind").Write(kind);
                foreach (var field in fields)
                {
                    writer.Key(field.Name);
                    CopyValue(ref reader, field.Kind, field.Scale);
                }
            }
            return writer.Buffer.Span;
        }

        private void Begin(int otherKeys, long tick, long seq)
        {
            writer.BeginMapOf(2 + otherKeys);
            writer.Key("tick").Write(tick);
            writer.Key("seq").Write(seq);
        }

        private void CopyMap(ReadOnlySpan<byte> bytes, long tick, long seq)
        {
            var map = new MsgpackReader(bytes);
            if (new MsgpackReader(bytes).Skip().Length != bytes.Length)
            {
                throw GarrisonException.BadFrame("compact: an event has bytes after its map");
            }
            Begin(map.MapSize("an event"), tick, seq);
            writer.Buffer.Append(map.Rest);
        }

        private void CopyValue(ref PackedReader reader, string? kind, double scale)
        {
            if (kind == "number")
            {
                CopyNumber(ref reader, scale);
                return;
            }
            long whole = kind is "text" or "point" ? reader.Small() : reader.Varint();
            if (whole == 0 && kind is "text" or "point" or "optional")
            {
                writer.Write(Value.Nil);
            }
            else if (kind == "text")
            {
                reader.Take((int)whole).CopyTo(writer.BeginText((int)whole));
            }
            else if (kind == "point")
            {
                for (writer.BeginList((int)whole); whole > 0; whole--)
                {
                    CopyNumber(ref reader, scale);
                }
            }
            else
            {
                writer.Write(kind == "flag" ? (Value)(whole != 0) : whole);
            }
        }

        private void CopyNumber(ref PackedReader reader, double scale)
        {
            if (!(scale > 0))
            {
                throw GarrisonException.BadFrame("welcome.shapes: a number should have a scale above 0");
            }
            writer.Write(reader.Signed() / scale);
            CheckSize();
        }

        private void CheckSize()
        {
            if (writer.Buffer.Count > MostBytes)
            {
                throw GarrisonException.BadFrame("compact: its events come to over 256 MiB");
            }
        }
    }
}
