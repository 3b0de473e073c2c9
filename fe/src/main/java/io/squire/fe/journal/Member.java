package io.squire.fe.journal;

import org.apache.ratis.protocol.RaftPeer;

/** A frontend that votes on the journal. Its address is its host and edit_log_port. */
public record Member(String id, String address) {
    static Member of(RaftPeer peer) {
        return new Member(peer.getId().toString(), peer.getAddress());
    }

    RaftPeer peer() {
        return RaftPeer.newBuilder().setId(id).setAddress(address).build();
    }
}
