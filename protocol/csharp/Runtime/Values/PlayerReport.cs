// What a game says of one player.
#nullable enable
namespace Garrison
{
    /// <summary>
    /// Where a player is, for <see cref="GarrisonClient.Report"/>. A property that is null is left out.
    /// The client copies a report, so you may change it and give it again.
    /// </summary>
    public sealed class PlayerReport
    {
        /// <summary>A report that this actor is at this point.</summary>
        public PlayerReport(NameOrId actor, Point at) => (Actor, At) = (actor, at);

        /// <summary>The player's actor.</summary>
        public NameOrId Actor { get; set; }

        /// <summary>Where its feet are. A height above the floor is a jump.</summary>
        public Point At { get; set; }

        /// <summary>The way that it faces, in degrees.</summary>
        public double? Heading { get; set; }

        /// <summary>In metres a second.</summary>
        public (double X, double Y) Velocity { get; set; }

        /// <summary>One of <c>creep</c>, <c>walk</c> and <c>run</c>.</summary>
        public string? Gait { get; set; }

        /// <summary>One of <c>stand</c>, <c>crouch</c> and <c>prone</c>.</summary>
        public string? Stance { get; set; }

        /// <summary>Degrees above level that it aims.</summary>
        public double? Pitch { get; set; }

        /// <summary>How well it can be seen, from 0 to 1. It is not sent with a player's token.</summary>
        public double? Visibility { get; set; }

        /// <summary>Whether clients snap it to the place. It is not sent with a player's token.</summary>
        public bool? Teleport { get; set; }
    }
}
