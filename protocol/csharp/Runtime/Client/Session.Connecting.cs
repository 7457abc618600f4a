// How a session says hello, loses its link, and tells a new one what the old one knew.
#nullable enable
using System.Collections.Generic;

namespace Garrison
{
    internal sealed partial class Session
    {
        private void Dial(double now)
        {
            var hello = new MsgpackWriter();
            hello.Write(new Dictionary<string, Value>
            {
                ["op"] = "hello",
                ["version"] = Version,
                ["token"] = options.Token,
                ["world"] = worldName ?? options.World,
                ["carry"] = options.Stay ? "never" : "confirm",
            });
            stream.Clear();
            link = new Link(address!, options.TrustedCertificate);
            link.Send(hello.Buffer.Span);
            deadline = now + options.WelcomeSeconds;
        }

        private void Greet(Envelope message, double now)
        {
            if (message.Is("error"))
            {
                var refusal = message.ToError();
                if (refusal.Code is "unauthorized" or "unsupported_version" or "not_found")
                {
                    GiveUp(refusal);
                }
                else
                {
                    Lose(refusal, now);
                }
            }
            else if (message.Is("frame"))
            {
                throw GarrisonException.BadFrame("a frame came before the welcome");
            }
            else if (message.Is("welcome"))
            {
                mirror.Apply(message, now);
                Welcome(mirror.Welcome, now);
            }
        }

        private void Welcome(Value welcome, double now)
        {
            if (opened != null)
            {
                (world, mirror.Seq) = (welcome["world"].ToString(), welcome["seq"].Whole);
                Report(opened, welcome, null);
                opened = null;
            }
            else if (welcome["world"].ToString() != world)
            {
                GiveUp(GarrisonException.Disconnected($"{address}: the server now has another world"));
                return;
            }
            worldName = welcome["world_name"].Text;
            (State, welcomedAt, lacksView) = (ClientState.Connected, now, false);
            Restore(Requests.Waiting.First);
            foreach (var request in Requests.Waiting)
            {
                Transmit(request);
            }
            lastResent = Requests.LastRef;
        }

        private void Restore(LinkedListNode<Request>? before)
        {
            foreach (var (actor, terms) in Owned)
            {
                var writer = Requests.Begin("own");
                writer.Key("actor").Write(actor);
                writer.Key("again").Write(true);
                terms.WriteKeys(writer);
                AddRestoring(before, (_, error) =>
                {
                    if (error != null && Owned.Remove(actor))
                    {
                        disowned(actor);
                    }
                });
            }
            Resubscribe(before);
        }

        private void Resubscribe(LinkedListNode<Request>? before)
        {
            if (Subscription != null)
            {
                Subscription["since"] = mirror.Seq;
                Subscription.WriteKeys(Requests.Begin("subscribe"));
                AddRestoring(before, null);
            }
        }

        private void AddRestoring(LinkedListNode<Request>? before, Answered? answered)
        {
            Requests.End(answered, null).Restores = true;
            if (before != null)
            {
                var node = Requests.Waiting.Last!;
                Requests.Waiting.RemoveLast();
                Requests.Waiting.AddBefore(before, node);
            }
        }

        private void Lose(GarrisonException reason, double now)
        {
            link!.Abort(reason.Message);
            link = null;
            reports.Clear();
            if (opened != null)
            {
                GiveUp(reason);
                return;
            }
            if (backoff.Next(now, options.ReconnectSeconds) is not double next)
            {
                GiveUp(GarrisonException.Disconnected(reason.Message));
                return;
            }
            (State, deadline) = (ClientState.Reconnecting, next);
            for (LinkedListNode<Request>? node = Requests.Waiting.First, after; node != null; node = after)
            {
                after = node.Next;
                if (node.Value.Restores)
                {
                    Requests.Remove(node);
                }
                else if (node.Value.Op == "step" && node.Value.Sent)
                {
                    Fail(node, GarrisonException.Disconnected("the connection was lost during a step"));
                }
                else if (node.Value.Ref <= lastBeforeMove)
                {
                    Fail(node, GarrisonException.Disconnected("the connection was lost after a move to another world"));
                }
            }
        }
    }
}
