// The verbs that talk to a server.
using System.Diagnostics;
using static Driver.Output;

namespace Driver;

internal sealed class Live
{
    private readonly HashSet<string> problems = [];
    private int moves;

    // One for the whole script, since a client that has closed may connect again.
    private GarrisonClient Client { get; } = new();

    public Live()
    {
        Watched(Client.Mirror);
        Client.Problem += OnProblem;
        Client.Disconnected += OnProblem;
        Client.Moved += move =>
        {
            moves++;
            Print(("moved", new Value[] { move.From, move.To }),
                ("ids", move.Ids.Select(pair => (Value)new Value[] { pair.Key, pair.Value }).ToArray()));
        };
    }

    public void Run(string[] words)
    {
        try
        {
            if (words[0] == "wait")
            {
                Wait(() => false, Number(words[1]));
            }
            else if (words[0] == "moves")
            {
                Wait(() => moves >= Number(words[1]));
            }
            else if (words[0] == "problem")
            {
                Wait(() => problems.Contains(words[1]));
            }
            else if (words[0] == "settle")
            {
                long tick = Client.Mirror.Tick;
                Wait(() => Client.Mirror.Tick != tick);
                tick = Client.Mirror.Tick;
                Wait(() => Client.Mirror.DrawnTick > tick);
            }
            else if (words[0] == "world")
            {
                (Client.Options.World, Client.Options.Stay) = (words[1], words.Length > 2);
            }
            else if (words[0] == "report")
            {
                Client.Report(new PlayerReport(words[1], new Point((float)Number(words[2]), (float)Number(words[3]))));
            }
            else if (words[0] == "show")
            {
                PrintState(Client.Mirror);
            }
            else
            {
                Print(("result", Ask(words)));
            }
        }
        catch (GarrisonException error)
        {
            Print("error", error);
        }
    }

    private void OnProblem(GarrisonException error)
    {
        problems.Add(error.Code);
        Print("problem", error);
    }

    private void Wait(Func<bool> done, double seconds = 20)
    {
        for (var clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < seconds && !done();)
        {
            Client.Update();
            Thread.Sleep(10);
        }
    }

    private Value Ask(string[] words)
    {
        Point At() => new((float)Number(words[2]), (float)Number(words[3]));
        switch (words[0])
        {
            case "connect":
                Client.Options.WelcomeSeconds = Client.Options.ReconnectSeconds = Number(words[2]);
                Client.Options.Token = words.ElementAtOrDefault(3);
                return Client.Wait(Client.ConnectAsync($"127.0.0.1:{words[1]}"))["rate"];
            case "start":
                return Client.Wait(Client.StartAsync(words[1], words[2..]))["rate"];
            case "spawn":
                var spawn = new SpawnCommand("player", "players", At()) { Name = words[1] };
                return Client.Wait(Client.SpawnAsync(spawn, new Ownership { Grace = Number(words[4]) }));
            case "worlds":
                return Client.Wait(Client.WorldsAsync()).AsList().Select(world => world["name"]).ToArray();
            case "health":
                return Client.Wait(Client.QueryAsync(new ActorQuery(words[1])))["health"];
        }
        Client.Wait(words[0] switch
        {
            "stop" => Client.CloseAsync(),
            "subscribe" => Client.SubscribeAsync(
                new Subscription { Follow = [words[1]], Radius = 100, Rate = Number(words[2]) }),
            "follow" => Client.SubscribeAsync(
                new Subscription { Follow = [(int)Number(words[1])], Radius = 100, Area = [0, 0, 1, 1] }),
            "transfer" => Client.SendAsync(new Command("transfer")
            {
                ["actor"] = words[1],
                ["world"] = words[2],
                ["at"] = new Value[] { Number(words[3]), Number(words[4]) },
            }),
            "create" => Client.CreateWorldAsync(words[1], words[2]),
            "destroy" => Client.DestroyWorldAsync(words[1], force: true),
            "place" => Client.SendAsync(new PlaceCommand(words[1], At())),
            "damage" => Client.SendAsync(new DamageCommand(words[1], Number(words[2]))),
            "renew" => Client.RenewAsync(words[1]),
            "step" => Client.StepAsync((int)Number(words[1])),
            "save" => Client.SaveAsync(words[1]),
            "load" => Client.LoadAsync(words[1]),
            _ => throw new ArgumentException($"no such verb: {words[0]}"),
        });
        return true;
    }
}
