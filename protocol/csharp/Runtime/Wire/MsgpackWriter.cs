// Writes msgpack into a buffer.
#nullable enable
using System;
using System.Text;

namespace Garrison
{
    internal sealed class MsgpackWriter
    {
        // The innermost open map: where its size is to be written, and its keys so far.
        private int mapAt, keys;
        private int depth;

        public ByteBuffer Buffer { get; } = new();

        public void Clear()
        {
            Buffer.Clear();
            depth = 0;
        }

        // Returns the state of the enclosing map, for EndMap.
        public (int, int) BeginMap()
        {
            Descend();
            var outer = (mapAt, keys);
            Tagged(0xdf, 0, 4);
            (mapAt, keys) = (Buffer.Count - 4, 0);
            return outer;
        }

        public void EndMap((int, int) outer)
        {
            BigEndian(Buffer.Span.Slice(mapAt, 4), keys);
            (mapAt, keys) = outer;
            depth--;
        }

        public MsgpackWriter Key(string key)
        {
            keys++;
            Write(key);
            return this;
        }

        public void BeginList(int count) => Sized(0x90, 16, 0xdd, count);

        // For a map whose size is known. It needs no EndMap.
        public void BeginMapOf(int count) => Sized(0x80, 16, 0xdf, count);

        public void Write(bool flag) => Tagged(flag ? 0xc3 : 0xc2, 0, 0);

        public void Write(int whole) => Write((long)whole);

        public void Write(long whole) => Sized(0, 128, 0xd3, whole, 8);

        public void Write(double number) => Tagged(0xcb, BitConverter.DoubleToInt64Bits(number), 8);

        public void Write(string? text)
        {
            if (text == null)
            {
                Tagged(0xc0, 0, 0);
                return;
            }
            Encoding.UTF8.GetBytes(text, BeginText(Encoding.UTF8.GetByteCount(text)));
        }

        // Gives room for the bytes of a text.
        public Span<byte> BeginText(int size)
        {
            Sized(0xa0, 32, 0xdb, size);
            return Buffer.Extend(size);
        }

        public void Write(Point at)
        {
            BeginList(at.HasZ ? 3 : 2);
            Write(at.X);
            Write(at.Y);
            if (at.HasZ)
            {
                Write(at.Z);
            }
        }

        public void Write(Place place)
        {
            if (place.At is Point at)
            {
                Write(at);
                return;
            }
            Write(place.Node);
        }

        public void Write(NameOrId who) => Write(who.Value);

        public void Write(FieldSet? fields)
        {
            if (fields == null)
            {
                Write(Value.Nil);
                return;
            }
            var outer = BeginMap();
            fields.WriteKeys(this);
            EndMap(outer);
        }

        public void Write(Value value)
        {
            switch (value.Kind)
            {
                case ValueKind.Bool:
                    Write(value.Flag);
                    break;
                case ValueKind.Whole:
                    Write(value.Whole);
                    break;
                case ValueKind.Number:
                    Write(value.Number);
                    break;
                case ValueKind.Bytes:
                    Tagged(0xc6, value.AsBytes().Length, 4);
                    Buffer.Append(value.AsBytes());
                    break;
                case ValueKind.List:
                    Descend();
                    BeginList(value.Items.Count);
                    for (int index = 0; index < value.Items.Count; index++)
                    {
                        Write(value[index]);
                    }
                    depth--;
                    break;
                case ValueKind.Map:
                    var outer = BeginMap();
                    foreach (var pair in value.AsMap())
                    {
                        Key(pair.Key).Write(pair.Value);
                    }
                    EndMap(outer);
                    break;
                default:
                    Write(value.Text);
                    break;
            }
        }

        public static void BigEndian(Span<byte> target, long value)
        {
            for (int at = target.Length - 1; at >= 0; at--, value >>= 8)
            {
                target[at] = (byte)(value & 255);
            }
        }

        private void Descend()
        {
            if (++depth > MsgpackReader.MaxDepth)
            {
                throw new ArgumentException("a request is nested too deeply, or holds itself");
            }
        }

        private void Sized(int shortTag, int shortLimit, int longTag, long value, int size = 4)
        {
            bool fits = value >= 0 && value < shortLimit;
            Tagged(fits ? shortTag | (int)value : longTag, value, fits ? 0 : size);
        }

        private void Tagged(int tag, long value, int size)
        {
            var target = Buffer.Extend(1 + size);
            target[0] = (byte)tag;
            BigEndian(target[1..], value);
        }
    }
}
