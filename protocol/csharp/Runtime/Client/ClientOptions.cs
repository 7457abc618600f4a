// The settings of a client.
#nullable enable
using System.Security.Cryptography.X509Certificates;

namespace Garrison
{
    /// <summary>The settings of a <see cref="GarrisonClient"/>. Each connection reads them afresh.</summary>
    public sealed class ClientOptions
    {
        /// <summary>The access token. A server with no tokens ignores it.</summary>
        public string? Token { get; set; }

        /// <summary>The name of the world to join; by default, the server's first. A move changes it.</summary>
        public string? World { get; set; }

        /// <summary>Whether to stay in the world when the client's actors are transferred to another.</summary>
        public bool Stay { get; set; }

        /// <summary>For <c>tls://</c>: a certificate or an authority to trust, beside the system's.</summary>
        public X509Certificate2? TrustedCertificate { get; set; }

        /// <summary>How long to wait for a welcome, in seconds.</summary>
        public double WelcomeSeconds { get; set; } = 10;

        /// <summary>How long to keep trying after a connection is lost, in seconds. 0 means never.</summary>
        public double ReconnectSeconds { get; set; } = 30;

        /// <summary>How long a local server may take to be ready, in seconds.</summary>
        public double StartSeconds { get; set; } = 120;
    }
}
