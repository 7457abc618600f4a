// What a session does with each message that comes: frames, answers, refusals and moves.
#nullable enable
using System;
using System.Collections.Generic;

namespace Garrison
{
    internal sealed partial class Session
    {
        private double Read(Link from)
        {
            var inbox = from.Take(out double now, out string? lost);
            try
            {
                HandleStream(from, lastArrival); // what a move has left unread
                while (link == from && inbox.Runs.TryDequeue(out var run))
                {
                    stream.Append(inbox.Bytes.Take(run.Size));
                    HandleStream(from, lastArrival = run.Time);
                }
            }
            catch (GarrisonException error)
            {
                if (opened == null)
                {
                    Report(error);
                }
                Lose(error, now);
            }
            if (link == from && lost != null && !moving)
            {
                Lose(GarrisonException.Disconnected($"{address}: {lost}"), now);
            }
            return now;
        }

        private void HandleStream(Link from, double arrived)
        {
            while (link == from && !moving && Envelope.TryTake(stream, out var message))
            {
                Handle(message, arrived);
            }
        }

        private void Handle(Envelope message, double arrived)
        {
            if (State != ClientState.Connected)
            {
                Greet(message, arrived);
                return;
            }
            if (message.Is("welcome") && !message.ToValue()["moved"].IsNil)
            {
                Carry(mirror.Apply(message, arrived)!, mirror.Welcome);
                return;
            }
            bool isFrame = message.Is("frame"), isError = message.Is("error");
            if (isFrame)
            {
                mirror.Apply(message, arrived);
            }
            Value reference = message.Ref.ScalarOrNil();
            var node = reference.Kind == ValueKind.Whole ? Requests.Find(reference.Whole) : null;
            if (node != null && isError)
            {
                Refuse(node, message.ToError());
            }
            else if (node != null && (isFrame ? node.Value.Op == "subscribe" : message.Is("result")))
            {
                Value result = node.Value.Answered == null ? Value.Nil : message.Result.Read();
                lacksView &= !isFrame;
                node.Value.Accepted?.Invoke(result);
                Report(node.Value.Answered, result, null);
                Requests.Remove(node);
            }
            else if (isError && message.Ref.Next != ValueKind.Nil)
            {
                Report(message.ToError());
            }
            else if (isError)
            {
                Blame(message.ToError());
            }
        }

        // The server has carried this connection after its actors. The mirror is empty by now.
        private void Carry(WorldMove move, Value welcome)
        {
            (world, mirror.Seq) = (welcome["world"].ToString(), welcome["seq"].Whole);
            options.World = worldName = move.To;
            options.Token = welcome["token"].Text ?? options.Token;
            var owned = new Dictionary<int, FieldSet>(Owned);
            Owned.Clear();
            foreach (var (actor, terms) in owned)
            {
                if (move.Ids.TryGetValue(actor, out int id))
                {
                    Owned[id] = terms;
                }
            }
            move.Carry(Subscription);
            foreach (var request in Requests.Waiting)
            {
                move.Carry(request.Subscription);
            }
            reports.Clear();
            var confirm = new MsgpackWriter();
            confirm.Write(new Dictionary<string, Value> { ["op"] = "confirm" });
            link!.Send(confirm.Buffer.Span);
            (lastBeforeMove, moving) = (Requests.LastRef, true);
            Outcomes.Enqueue(Telling(move));
        }

        private Action Telling(WorldMove move) => () =>
        {
            moving = false;
            moved(move);
        };

        private void Refuse(LinkedListNode<Request> node, GarrisonException error)
        {
            if (node.Value is { Restores: true, Op: "subscribe" } && error.Code == "not_found"
                && Subscription is { } kept && kept["follow"] is { Kind: not ValueKind.Nil } follow
                && (follow.Kind != ValueKind.List || follow.AsList().Count > 0))
            {
                (kept["follow"], lacksView) = (Array.Empty<Value>(), true);
            }
            Fail(node, error);
            // Not while the game's own subscription waits, since this one would replace it.
            if (lacksView && !Requests.Has("subscribe"))
            {
                lacksView = false;
                Resubscribe(null);
                Transmit(Requests.Waiting.Last!.Value);
            }
        }

        // An error with no `ref`. If the server could not read a request, sending it again would fail again.
        private void Blame(GarrisonException error)
        {
            if (error.Code is "bad_frame" or "too_large" or "too_deep" && Requests.Waiting.First is { } first)
            {
                Fail(first, error);
            }
            else if (error.Code != "unauthorized")
            {
                Report(error);
            }
            else if (!Requests.Has("renew")) // a token that came too late is for the next connection
            {
                GiveUp(error);
            }
        }
    }
}
