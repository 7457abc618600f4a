// The life of a connection: handshake, answers, loss and return. It runs on the game's thread.
#nullable enable
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Garrison
{
    // It never calls the game. What the game should hear goes into Outcomes.
    internal sealed class Session
    {
        private const int Version = 1;
        // A connection that has lasted this long, and has answered what was resent, ends an outage.
        private const double ProvenSeconds = 1;

        private readonly ClientOptions options;
        private readonly Mirror mirror;
        private readonly Action<GarrisonException> problem, closed;
        private readonly Action<int> disowned;
        private readonly Action<WorldMove> moved;
        private readonly ByteBuffer stream = new(Link.ReadSize);
        private readonly Backoff backoff = new();
        private readonly Reports reports = new();
        private Address? address;
        private Link? link;
        private LocalServer? server;
        private Answered? opened;
        // The world's id, and the name by which to reconnect to it.
        private string? world, worldName;
        // For the state that it is in: when the server must be ready or have answered, or when to try again.
        private double deadline;
        private double welcomedAt, lastArrival;
        private long lastResent;
        // Requests up to this one were meant for a world that it has left.
        private long lastBeforeMove;
        // The game has not yet heard of a move, so reading has stopped, and reports are of the old world.
        private bool moving;
        // The followed actor has gone, and this connection has no subscription yet.
        private bool lacksView;

        public Session(
            ClientOptions options, Mirror mirror,
            Action<GarrisonException> problem,
            Action<GarrisonException> closed,
            Action<int> disowned,
            Action<WorldMove> moved) =>
            (this.options, this.mirror, this.problem, this.closed, this.disowned, this.moved) =
                (options, mirror, problem, closed, disowned, moved);

        public ClientState State { get; private set; }

        public Requests Requests { get; } = new();

        public Queue<Action> Outcomes { get; } = new();

        // What a new connection must be told again: the terms of each owned actor, and the subscription.
        public Dictionary<int, FieldSet> Owned { get; } = new();

        public FieldSet? Subscription { get; set; }

        // Ends when the last connection and local server have gone.
        public Task Gone { get; private set; } = Task.CompletedTask;

        public void Open(Address to, Answered answered)
        {
            Begin(answered);
            address = to;
            Dial(Link.Now);
        }

        public void Open(string program, IEnumerable<string> arguments, Answered answered)
        {
            Begin(answered);
            server = new LocalServer(program, arguments);
            deadline = Link.Now + options.StartSeconds;
        }

        // Ends the request that Requests.Begin began.
        public void Submit(Answered? answered, Action<Value>? accepted = null, FieldSet? subscription = null)
        {
            var request = Requests.End(answered, accepted);
            request.Subscription = subscription;
            if (State == ClientState.Closed)
            {
                Fail(Requests.Waiting.Last!, GarrisonException.Disconnected("the client is not connected"));
            }
            else if (Requests.Waiting.Count > Requests.Most)
            {
                Fail(Requests.Waiting.Last!, new GarrisonException(
                    "limit", $"{Requests.Most} requests are waiting for answers"));
            }
            else if (State == ClientState.Connected)
            {
                SendReports();
                Transmit(request);
            }
        }

        public void Add(PlayerReport report)
        {
            if (State == ClientState.Connected && !moving)
            {
                reports.Add(report, trusted: mirror.Welcome["role"].Text != "player");
            }
            if (reports.IsFull)
            {
                SendReports();
            }
        }

        public void SendDueReports()
        {
            if (reports.IsDue(Link.Now))
            {
                SendReports();
            }
        }

        // Returns the time, which is after that of every frame so far and before that of the next.
        public double Poll()
        {
            double now = link != null ? Read(link) : Link.Now;
            if (State == ClientState.Closed)
            {
                return now;
            }
            if (State == ClientState.Connected)
            {
                if (now - welcomedAt >= ProvenSeconds
                    && (Requests.Waiting.First?.Value.Ref ?? long.MaxValue) > lastResent)
                {
                    backoff.Reset();
                }
            }
            else if (server?.Exit is string exit)
            {
                GiveUp(new GarrisonException(opened != null ? "start_failed" : "disconnected", exit));
            }
            else if (address == null)
            {
                AwaitServer(server!, now);
            }
            else if (now >= deadline && link == null)
            {
                Dial(now);
            }
            else if (now >= deadline)
            {
                Lose(GarrisonException.Disconnected($"{address}: no welcome within {options.WelcomeSeconds} s"), now);
            }
            return now;
        }

        public void Close(GarrisonException reason)
        {
            if (State == ClientState.Closed)
            {
                return;
            }
            SendReports();
            Task unlinked = link?.Close() ?? Task.CompletedTask;
            Gone = Task.WhenAll(Gone, server?.Stop(unlinked) ?? unlinked);
            (link, server, address, State) = (null, null, null, ClientState.Closed);
            Report(opened, Value.Nil, reason);
            opened = null;
            while (Requests.Waiting.First is { } node)
            {
                Abandon(node, reason);
            }
            mirror.Empty();
        }

        private void Begin(Answered answered)
        {
            if (State != ClientState.Closed)
            {
                throw new InvalidOperationException(
                    "the client is already connected or connecting: call CloseAsync first");
            }
            (opened, State, Subscription, worldName) = (answered, ClientState.Connecting, null, null);
            Owned.Clear();
            backoff.Reset();
        }

        private void AwaitServer(LocalServer starting, double now)
        {
            if (starting.Port is int port)
            {
                address = new Address(port);
                Dial(now);
            }
            else if (now >= deadline)
            {
                GiveUp(new GarrisonException(
                    "start_failed", starting.Describe($"was not ready within {options.StartSeconds} s")));
            }
        }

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

        private void Transmit(Request request)
        {
            request.Sent = true;
            link!.Send(request.Op != "subscribe"
                ? request.Bytes.Span
                : Requests.WithEncoding(request, mirror.Welcome["shapes"].Kind == ValueKind.List ? "compact" : "packed"));
        }

        private void SendReports()
        {
            if (!reports.IsEmpty)
            {
                link!.Send(reports.Take(Link.Now, mirror.Welcome["rate"].Number));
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

        private void GiveUp(GarrisonException reason)
        {
            bool wasOpen = opened == null;
            Close(reason);
            if (wasOpen)
            {
                Outcomes.Enqueue(() => closed(reason));
            }
        }

        private void Fail(LinkedListNode<Request> node, GarrisonException error)
        {
            if (node.Value.Answered == null)
            {
                Report(error);
            }
            Abandon(node, error);
        }

        // Tells only a caller that waits: the others have one cause, which is reported once.
        private void Abandon(LinkedListNode<Request> node, GarrisonException error)
        {
            Report(node.Value.Restores && State == ClientState.Closed ? null : node.Value.Answered, Value.Nil, error);
            Requests.Remove(node);
        }

        private void Report(GarrisonException error) => Outcomes.Enqueue(() => problem(error));

        private void Report(Answered? answered, Value result, GarrisonException? error)
        {
            if (answered != null)
            {
                Outcomes.Enqueue(Bind(answered, result, error));
            }
        }

        // Apart, since a method that has a closure allocates it on entry.
        private static Action Bind(Answered answered, Value result, GarrisonException? error) =>
            () => answered(result, error);
    }
}
