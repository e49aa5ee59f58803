import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Rules like those of managed clusters. Words in a topic's name choose them. */
public class ManagedPolicy implements CreateTopicPolicy {
    static final Set<String> FIXED = Set.of("segment.ms", "max.compaction.lag.ms", "message.timestamp.type");

    public void validate(RequestMetadata request) {
        String name = request.topic();
        Map<String, String> configs = request.configs();
        long size = Long.parseLong(configs.getOrDefault("max.message.bytes", "0"));
        refuse(name.contains("8mib") && size > 8 << 20, "too large");
        refuse(name.contains("small") && size > 200_000, "too large");
        refuse(name.contains("fixed") && configs.keySet().stream().anyMatch(FIXED::contains), "not editable");
        refuse(name.contains("unsized") && size > 0, "not editable");
        refuse(name.contains("explicit") && !configs.containsKey("cleanup.policy"), "state a policy");
        refuse(name.contains("finite") && "-1".equals(configs.get("retention.ms")), "a week at most");
        refuse(name.contains("plain") && configs.getOrDefault("cleanup.policy", "").contains("compact"), "no compaction");
        refuse(name.contains("narrow") && request.numPartitions() > 2, "two partitions at most");
    }

    static void refuse(boolean isBroken, String rule) {
        if (isBroken) throw new PolicyViolationException(rule);
    }

    public void configure(Map<String, ?> configs) {}

    public void close() {}
}
