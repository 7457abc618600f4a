// The requests that have no answer yet, kept so that they can be sent again.
#nullable enable
using System;
using System.Collections.Generic;
using System.Text;

namespace Garrison
{
    // Takes a result, or else an error.
    internal delegate void Answered(Value result, GarrisonException? error);

    internal sealed class Request
    {
        public long Ref { get; set; }

        public string Op { get; set; } = "";

        public ByteBuffer Bytes { get; } = new();

        public bool Sent { get; set; }

        // Restores the client's state on one connection, and so is never sent on the next.
        public bool Restores { get; set; }

        // What a `subscribe` of the game's asks for.
        public FieldSet? Subscription { get; set; }

        // Runs as soon as the result is read, since the connection may be lost before it is delivered.
        public Action<Value>? Accepted { get; set; }

        // Null if the game does not want the result.
        public Answered? Answered { get; set; }
    }

    internal sealed class Requests
    {
        // The server remembers 50,000 keys, so more than that could not be resent safely.
        public const int Most = 50_000;
        private const int MostSpare = 4096, LargestSpare = 1024;
        // The bytes that BeginMap writes.
        private const int MapHeader = 5;

        private readonly Stack<LinkedListNode<Request>> spare = new();
        private readonly MsgpackWriter writer = new();
        // The first part of every idempotency key.
        private readonly byte[] name =
            Encoding.ASCII.GetBytes(Convert.ToBase64String(Guid.NewGuid().ToByteArray())[..22]);
        private (int, int) outer;
        private string op = "";

        public Requests()
        {
            // Enough for a few slow frames, so that the first of them makes no garbage.
            while (spare.Count < 64)
            {
                spare.Push(new LinkedListNode<Request>(new Request()));
            }
        }

        // In the order in which they are sent.
        public LinkedList<Request> Waiting { get; } = new();

        public long LastRef { get; private set; }

        // The caller writes the other keys, and then calls End.
        public MsgpackWriter Begin(string requestOp)
        {
            op = requestOp;
            writer.Clear();
            outer = writer.BeginMap();
            if (op is "command" or "batch" or "load" or "create_world")
            {
                var key = writer.Key("key").BeginText(name.Length + 12);
                name.CopyTo(key);
                for (int digit = 0; digit < 12; digit++)
                {
                    key[name.Length + digit] = (byte)"0123456789abcdef"[(int)(LastRef + 1 >> 4 * digit & 15)];
                }
            }
            return writer;
        }

        public Request End(Answered? answered, Action<Value>? accepted)
        {
            writer.Key("op").Write(op);
            writer.Key("ref").Write(++LastRef);
            writer.EndMap(outer);
            var node = spare.Count > 0 ? spare.Pop() : new LinkedListNode<Request>(new Request());
            var request = node.Value;
            (request.Ref, request.Op, request.Sent, request.Restores) = (LastRef, op, false, false);
            (request.Answered, request.Accepted) = (answered, accepted);
            request.Bytes.Append(writer.Buffer.Span);
            Waiting.AddLast(node);
            return request;
        }

        // Gives a subscription's bytes with its encoding, which only a connection's welcome decides.
        public static ReadOnlySpan<byte> WithEncoding(Request subscription, string encoding)
        {
            var (keys, whole) = (new MsgpackReader(subscription.Bytes.Span).MapSize("a request"), new MsgpackWriter());
            whole.BeginMapOf(keys + 1);
            whole.Buffer.Append(subscription.Bytes.Span[MapHeader..]);
            whole.Key("encoding").Write(encoding);
            return whole.Buffer.Span;
        }

        // Answers come in order, so this is nearly always the first.
        public LinkedListNode<Request>? Find(long reference)
        {
            var node = Waiting.First;
            while (node != null && node.Value.Ref != reference)
            {
                node = node.Next;
            }
            return node;
        }

        public bool Has(string requestOp)
        {
            foreach (var request in Waiting)
            {
                if (request.Op == requestOp)
                {
                    return true;
                }
            }
            return false;
        }

        public void Remove(LinkedListNode<Request> node)
        {
            Waiting.Remove(node);
            if (spare.Count < MostSpare && node.Value.Bytes.Count <= LargestSpare)
            {
                node.Value.Bytes.Clear();
                (node.Value.Answered, node.Value.Accepted, node.Value.Subscription) = (null, null, null);
                spare.Push(node);
            }
        }
    }
}
