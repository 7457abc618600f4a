// What the conformance suite cannot ask. Each check prints what it saw, for test_csharp.py to judge.
using System.Security.Cryptography.X509Certificates;
using static Driver.Output;

namespace Driver;

internal static class Checks
{
    public static void Run(string name, string[] words)
    {
        using var client = new GarrisonClient();
        Action<GarrisonClient, string[]> check = name switch
        {
            "garbage" => Garbage.Measure,
            "types" => Types.Exchange,
            "unity" => UnityPlay.Chase,
            "unity_local" => UnityPlay.WithLocalServer,
            "unity_mishaps" => UnityPlay.Mishaps,
            "unity_token" => UnityPlay.WithPlayersToken,
            "unity_worlds" => UnityPlay.BetweenWorlds,
            "handlers" => Handlers,
            "gone" => FollowedHasGone,
            "threads" => Threads,
            "tls" => Tls,
            "oversized" => Oversized,
            "disowned" => Disowned,
            "unread" => Unread,
            "addresses" => Addresses,
            "arguments" => Arguments,
            _ => throw new ArgumentException($"no such check: {name}"),
        };
        check(client, words);
    }

    public static void Until(Action frame, Func<bool> done)
    {
        for (long end = Environment.TickCount64 + 60_000; !done(); Thread.Sleep(2))
        {
            frame();
            if (Environment.TickCount64 > end)
            {
                throw new TimeoutException("it never happened");
            }
        }
    }

    // "ok", or the error that the task ends with.
    public static string Outcome(GarrisonClient client, Func<Task> start)
    {
        try
        {
            client.Wait(start());
            return "ok";
        }
        catch (Exception error) when (error is GarrisonException or ArgumentException or InvalidOperationException)
        {
            return $"{(error as GarrisonException)?.Code ?? error.GetType().Name}: {error.Message}";
        }
    }

    private static void Threads(GarrisonClient client, string[] words)
    {
        var threads = new HashSet<int> { Environment.CurrentManagedThreadId };
        var hits = new List<float>();
        string? problem = null;
        client.Problem += error => problem = error.Code;
        client.Mirror.Happened += happened =>
        {
            threads.Add(Environment.CurrentManagedThreadId);
            if (happened is HitEvent { Weapon: "pin" } hit)
            {
                hits.Add(hit.Damage);
                _ = hit.Damage == 1 ? throw new FormatException("a bug in the game") : 0;
            }
        };
        async Task Play()
        {
            await client.ConnectAsync(words[0]);
            threads.Add(Environment.CurrentManagedThreadId);
            await client.SubscribeAsync();
            client.Send(new RemoveCommand("nobody"));
            await client.BatchAsync(
                [new DamageCommand("p", 1) { Weapon = "pin" }, new DamageCommand("p", 2) { Weapon = "pin" }]);
            threads.Add(Environment.CurrentManagedThreadId);
        }
        var playing = Play();
        Thread.Sleep(200);
        bool early = client.State != ClientState.Connecting;
        int thrown = 0;
        void Frame()
        {
            try
            {
                client.Update();
            }
            catch (FormatException)
            {
                thrown++;
            }
        }
        Until(Frame, () => playing.IsCompleted && hits.Count == 2);
        Print(("threads", threads.Count), ("early", early), ("thrown", thrown),
            ("problem", problem), ("hits", hits.Select(one => (Value)one).ToArray()));
    }

    // Each event has a handler that always throws, and then one that counts.
    private static void Handlers(GarrisonClient client, string[] words)
    {
        int bugs = 0, thrown = 0;
        var heard = new List<string>();
        void Bug<T>(T _) => throw new FormatException($"bug {++bugs}");
        var mirror = client.Mirror;
        mirror.ActorEntered += Bug;
        mirror.ActorEntered += _ => heard.Add("entered");
        mirror.ActorLeft += Bug;
        mirror.ActorLeft += _ => heard.Add("left");
        mirror.Happened += Bug;
        mirror.Happened += _ => heard.Add("happened");
        client.Problem += Bug;
        client.Problem += _ => heard.Add("problem");
        void Frame()
        {
            try
            {
                client.Update();
            }
            catch (Exception error) when (error is FormatException or AggregateException)
            {
                thrown += (error as AggregateException)?.InnerExceptions.Count ?? 1;
            }
        }
        client.Wait(client.ConnectAsync(words[0]));
        client.SubscribeAsync();
        client.Send(new RemoveCommand("nobody"));
        client.Send(new DamageCommand("p", 0.1));
        Until(Frame, () => heard.Distinct().Count() == 3);
        int inView = mirror.Actors.Count;
        client.Dispose();
        Frame();
        Print(("bugs", bugs), ("thrown", thrown), ("heard", heard.Count),
            ("in_view", inView), ("left", heard.Count(one => one == "left")));
    }

    // The relay cuts the link at the query, so the second subscription waits during the reconnection.
    private static void FollowedHasGone(GarrisonClient client, string[] words)
    {
        client.Wait(client.ConnectAsync(words[0]));
        int id = client.Wait(client.SpawnAsync(new SpawnCommand("player", "players", new Point(3, 1))));
        client.Wait(client.SubscribeAsync(new Subscription { Follow = [id], Radius = 100 }));
        client.Send(new RemoveCommand(id));
        client.QueryAsync(new ThingsQuery());
        string outcome = Outcome(client, () => client.SubscribeAsync(new Subscription { Follow = [words[1]] }));
        client.Wait(client.SendAsync(new DamageCommand("p", 0.1)));
        Print(("outcome", outcome.Split(':')[0]), ("sees", client.Mirror.FindActor("p") != null));
    }

    private static void Tls(GarrisonClient client, string[] words)
    {
        client.Options.TrustedCertificate = words.Length > 1 ? new X509Certificate2(words[1]) : null;
        async Task Play()
        {
            await client.ConnectAsync(words[0]);
            await client.SubscribeAsync();
            await client.QueryAsync(new MapQuery());
        }
        Print(("outcome", Outcome(client, Play)));
    }

    private static void Oversized(GarrisonClient client, string[] words)
    {
        client.Wait(client.ConnectAsync(words[0]));
        var large = client.SendAsync(new SayCommand("p", new string('a', 2 << 20)));
        var next = client.QueryAsync(new ActorQuery("p"));
        var holdsItself = new Value[1];
        holdsItself[0] = holdsItself;
        Print(
            ("large", Outcome(client, () => large)),
            ("next", Outcome(client, () => next)),
            ("endless", Outcome(client, () => client.QueryAsync(new EchoQuery(holdsItself)))),
            ("after", Outcome(client, () => client.QueryAsync(new EchoQuery(1)))));
    }

    // The relay cuts the link at the query, and the actor has no grace.
    private static void Disowned(GarrisonClient client, string[] words)
    {
        int? lost = null;
        client.OwnershipLost += id => lost = id;
        client.Wait(client.ConnectAsync(words[0]));
        int id = client.Wait(client.SpawnAsync(new SpawnCommand("player", "players", new Point(3, 1))));
        client.Wait(client.SendAsync(new RemoveCommand(id)));
        client.Wait(client.QueryAsync(new ThingsQuery()));
        Print(("lost", lost == id));
    }

    // The server says welcome, and then reads nothing.
    private static void Unread(GarrisonClient client, string[] words)
    {
        var problems = new List<Value>();
        client.Problem += error => problems.Add(error.Code);
        client.Wait(client.ConnectAsync(words[0]));
        var say = new SayCommand("p", new string('a', 300));
        var first = client.SendAsync(say);
        for (int sent = 0; sent < 50_000; sent++)
        {
            client.Send(say);
        }
        client.Wait(client.CloseAsync());
        Print(("first", Outcome(client, () => first)), ("problems", problems.ToArray()),
            ("closed", Outcome(client, client.PauseAsync)));
    }

    private static void Addresses(GarrisonClient client, string[] words)
    {
        foreach (string address in words)
        {
            Print(("outcome", Outcome(client, () => client.ConnectAsync(address))));
            client.Dispose();
        }
    }

    private static void Arguments(GarrisonClient client, string[] words)
    {
        client.Options.StartSeconds = Number(words[0]);
        Print(("outcome", Outcome(client, () => client.StartAsync(words[1], words[2..]))));
        client.Wait(client.CloseAsync());
    }
}
