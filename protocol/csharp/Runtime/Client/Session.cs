// The life of a connection: its state, and what the client asks of it. It runs on the game's thread.
#nullable enable
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Garrison
{
    // It never calls the game. What the game should hear goes into Outcomes.
    internal sealed partial class Session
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
