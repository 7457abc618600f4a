// Splits the stream into messages, and finds the keys of one without copying it.
#nullable enable
using System;
using System.Buffers.Binary;

namespace Garrison
{
    // A key that the message lacks has an empty reader, which reads as nil.
    internal ref struct Envelope
    {
        public const int Prefix = 4;
        private const int MaxBytes = 256 << 20;

        public MsgpackReader Ref, Tick, Seq, Full, Missed, Packed, Compact, Events, Result;
        private MsgpackReader whole;
        private ReadOnlySpan<byte> op;

        // Takes the next message out of the stream. It is valid until more bytes are added.
        public static bool TryTake(ByteBuffer stream, out Envelope message)
        {
            message = default;
            if (stream.Count < Prefix)
            {
                return false;
            }
            uint size = BinaryPrimitives.ReadUInt32BigEndian(stream.Span);
            if (size > MaxBytes)
            {
                throw new GarrisonException(
                    "too_large", $"the server began a message of {size} bytes, which is over 256 MiB");
            }
            if (stream.Count < Prefix + size)
            {
                return false;
            }
            message = Parse(stream.Take(Prefix + (int)size)[Prefix..]);
            return true;
        }

        public readonly bool Is(string name) => Utf8.Is(op, name);

        public readonly Value ToValue()
        {
            var reader = whole;
            return reader.Read();
        }

        public readonly GarrisonException ToError()
        {
            Value error = ToValue();
            Value at = error["at"];
            return new GarrisonException(
                error["code"].Text ?? "internal", error["message"].Text ?? "the server gave no reason")
            {
                IsAboutReport = error["ref"].Text == "report",
                Actor = error["actor"].IntOrNull,
                At = at.Items.Count == 3 ? new Point(at[0].Float, at[1].Float, at[2].Float) : (Point?)null,
            };
        }

        private static Envelope Parse(ReadOnlySpan<byte> bytes)
        {
            var reader = new MsgpackReader(bytes);
            var message = new Envelope { whole = reader };
            MsgpackReader op = default;
            for (int left = reader.MapSize("a message"); left > 0; left--)
            {
                var key = reader.Text("a message's key");
                Utf8.Check(key);
                var value = reader.Slice();
                op = Utf8.Is(key, "op") ? value : op;
                message.Ref = Utf8.Is(key, "ref") ? value : message.Ref;
                message.Tick = Utf8.Is(key, "tick") ? value : message.Tick;
                message.Seq = Utf8.Is(key, "seq") ? value : message.Seq;
                message.Full = Utf8.Is(key, "full") ? value : message.Full;
                message.Missed = Utf8.Is(key, "missed") ? value : message.Missed;
                message.Packed = Utf8.Is(key, "packed") ? value : message.Packed;
                message.Compact = Utf8.Is(key, "compact") ? value : message.Compact;
                message.Events = Utf8.Is(key, "events") ? value : message.Events;
                message.Result = Utf8.Is(key, "result") ? value : message.Result;
            }
            message.op = op.Text("op");
            return reader.AtEnd ? message : throw GarrisonException.BadFrame("it has bytes after its map");
        }
    }
}
