package io.squire.fe.journal;

import com.google.common.net.HostAndPort;
import org.apache.ratis.protocol.RaftPeer;

/** A frontend that votes on the journal. Its address is its host and edit_log_port. */
public record Member(String id, String address) {
    static Member of(RaftPeer peer) {
        return new Member(peer.getId().toString(), peer.getAddress());
    }

    public static Member at(HostAndPort address) {
        return of(RaftSetup.peer(address));
    }

    RaftPeer peer() {
        return RaftPeer.newBuilder().setId(id).setAddress(address).build();
    }
}
