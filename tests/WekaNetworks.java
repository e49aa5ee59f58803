// Runs Weka's BayesNet several times in one process, and prints a line of JSON for each job.
// Arguments: TRAIN.arff TEST.arff ROUNDS JOB..., where a job is BayesNet's options or an XMLBIF file.

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import weka.classifiers.bayes.BayesNet;
import weka.classifiers.bayes.net.BIFReader;
import weka.core.Instances;
import weka.core.Utils;
import weka.core.converters.ArffLoader;

public class WekaNetworks {
  public static void main(String[] args) throws Exception {
    Instances train = read(args[0]), test = read(args[1]);
    for (String job : Arrays.copyOfRange(args, 3, args.length)) {
      BayesNet net = null;
      double seconds = 1e9;
      if (job.endsWith(".xml")) {
        net = new BIFReader().processFile(job);
        net.m_Instances.setClassIndex(test.classIndex());
      } else {
        for (int round = 0; round < Integer.parseInt(args[2]); round++) {
          net = new BayesNet();
          net.setOptions(Utils.splitOptions(job));
          net.m_Instances = train;
          net.initStructure();
          long began = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
          net.buildStructure();
          long ended = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
          seconds = Math.min(seconds, (ended - began) / 1e9);
        }
        net.estimateCPTs();
      }
      var parents = new ArrayList<String>();
      for (var set : net.getParentSets()) {
        parents.add(Arrays.toString(Arrays.copyOf(set.getParents(), set.getNrOfParents())));
      }
      var posteriors = new ArrayList<String>();
      for (var row : test) {
        posteriors.add(Arrays.toString(net.getEstimator().distributionForInstance(net, row)));
      }
      System.out.printf(
          "{\"parents\": %s, \"posteriors\": %s, \"seconds\": %s}%n", parents, posteriors, seconds);
    }
  }

  static Instances read(String path) throws Exception {
    Instances table = new ArffLoader.ArffReader(new java.io.FileReader(path)).getData();
    table.setClassIndex(table.numAttributes() - 1);
    return table;
  }
}
