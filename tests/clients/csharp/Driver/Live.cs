// The verbs that talk to a server.
using System.Diagnostics;
using static Driver.Output;

namespace Driver;

internal sealed class Live
{
    // One for the whole script, since a client that has closed may connect again.
    private GarrisonClient Client { get; } = new();

    public Live()
    {
        Watched(Client.Mirror);
        Client.Problem += error => Print("problem", error);
        Client.Disconnected += error => Print("problem", error);
    }

    public void Run(string[] words)
    {
        try
        {
            if (words[0] == "wait")
            {
                for (var clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < Number(words[1]); Thread.Sleep(10))
                {
                    Client.Update();
                }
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
                return Client.Wait(Client.SpawnAsync(spawn, new Ownership { Grace = 2 }));
            case "health":
                return Client.Wait(Client.QueryAsync(new ActorQuery(words[1])))["health"];
        }
        Client.Wait(words[0] switch
        {
            "stop" => Client.CloseAsync(),
            "subscribe" => Client.SubscribeAsync(
                new Subscription { Follow = [words[1]], Radius = 100, Rate = Number(words[2]) }),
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
