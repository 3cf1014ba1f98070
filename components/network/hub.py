"""The hub that the VNet is peered with. It is someone else's, perhaps in another subscription."""

import pulumi
from pulumi_azure_native import network

from ..core.component import AcrossSubscriptions, Waits
from ..core.existing import Existing
from ..core.ids import ResourceId
from ..settings.landing_zone import HubSettings
from ..site import Site

# Inputs that Azure fills in once both halves exist, and again when either VNet changes.
_PEERING_STATUS = (
    "peeringState",
    "peeringSyncLevel",
    "localAddressSpace",
    "localVirtualNetworkAddressSpace",
    "remoteAddressSpace",
    "remoteVirtualNetworkAddressSpace",
    "remoteBgpCommunities",
)


class Hub(AcrossSubscriptions):
    def __init__(
        self,
        name: str,
        site: Site,
        vnet: network.VirtualNetwork | Existing,
        settings: HubSettings,
        after: Waits = (),
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        super().__init__("Hub", name, opts)
        self.vnet = ResourceId(settings.vnet_id)
        self.zones_group = ResourceId(settings.zones_in) if settings.zones_in else None
        # The hub's half first: a spoke cannot use a gateway that is not offered yet.
        if settings.peer_back:
            back = network.VirtualNetworkPeering(
                self.child_name("peering-back"),
                virtual_network_peering_name=f"to-{site.names.of('vnet')}",
                virtual_network_name=self.vnet.name,
                resource_group_name=self.vnet.group,
                remote_virtual_network=network.SubResourceArgs(id=vnet.id),
                allow_virtual_network_access=True,
                allow_forwarded_traffic=True,
                allow_gateway_transit=settings.use_gateway,
                opts=self.child(
                    after=after, ignore=_PEERING_STATUS, provider=self.provider_for(self.vnet)
                ),
            )
            after = [back]
        self.peering = network.VirtualNetworkPeering(
            self.child_name("peering"),
            virtual_network_peering_name="to-hub",
            virtual_network_name=vnet.name,
            resource_group_name=site.group.name,
            remote_virtual_network=network.SubResourceArgs(id=settings.vnet_id),
            allow_virtual_network_access=True,
            # Replies from a firewall, and calls from behind it, keep their first sender's address.
            allow_forwarded_traffic=True,
            use_remote_gateways=settings.use_gateway,
            opts=self.child(after=after, fixed=["remoteVirtualNetwork.id"], ignore=_PEERING_STATUS),
        )
        self.register_outputs({})
