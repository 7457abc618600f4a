// The one kind of error that the client gives.
#nullable enable
using System;

namespace Garrison
{
    /// <summary>A refusal by the server, or a fault of the connection.</summary>
    public sealed class GarrisonException : Exception
    {
        internal GarrisonException(string code, string message) : base(message) => Code = code;

        /// <summary>
        /// One of the protocol's codes, such as <c>not_found</c>; or <c>disconnected</c> or
        /// <c>start_failed</c>.
        /// </summary>
        public string Code { get; }

        /// <summary>Whether it is the refusal of a <see cref="GarrisonClient.Report"/>.</summary>
        public bool IsAboutReport { get; internal set; }

        /// <summary>For a refused report: the id of its actor, if the server has that.</summary>
        public int? Actor { get; internal set; }

        /// <summary>For a refused report: where the server has its actor.</summary>
        public Point? At { get; internal set; }

        internal static GarrisonException BadFrame(string reason) =>
            new("bad_frame", $"the server sent a message that cannot be read: {reason}");

        internal static GarrisonException Disconnected(string reason) => new("disconnected", reason);
    }
}
